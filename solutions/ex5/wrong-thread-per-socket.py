# expect: too-many-threads
import socket
from concurrent.futures import ThreadPoolExecutor, as_completed

from wire import address_of, body_of, request_for


def poll(url, timeout):
    with socket.create_connection(address_of(url), timeout) as connection:
        connection.sendall(request_for(url))
        try:
            return body_of(connection.makefile("rb").read())
        except TimeoutError:
            return None


def poll_all(urls, on_reply, timeout):
    with ThreadPoolExecutor(len(urls)) as pool:
        futures = {pool.submit(poll, url, timeout): url for url in urls}  # here
        for future in as_completed(futures):
            on_reply(futures[future], future.result())
