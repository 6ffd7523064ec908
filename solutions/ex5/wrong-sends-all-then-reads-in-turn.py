# expect: late-reply
import socket

from wire import address_of, body_of, request_for


def poll_all(urls, on_reply, timeout):
    connections = {url: socket.create_connection(address_of(url), timeout) for url in urls}
    for url, connection in connections.items():
        connection.sendall(request_for(url))
    for url, connection in connections.items():
        try:
            body = body_of(connection.makefile("rb").read())  # here
        except TimeoutError:
            body = None
        connection.close()
        on_reply(url, body)
