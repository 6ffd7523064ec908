# expect: raised
import selectors
import socket
import time

from wire import address_of, body_of, request_for

selector = selectors.DefaultSelector()


def poll_all(urls, on_reply, timeout):
    responses = {}
    for url in urls:
        connection = socket.create_connection(address_of(url))
        connection.sendall(request_for(url))
        selector.register(connection, selectors.EVENT_READ, url)
        responses[url] = b""
    deadline = time.monotonic() + timeout
    while responses and time.monotonic() < deadline:
        for key, _ in selector.select(deadline - time.monotonic()):
            piece = key.fileobj.recv(4096)
            responses[key.data] += piece  # here
            if not piece:
                selector.unregister(key.fileobj)
                key.fileobj.close()
                on_reply(key.data, body_of(responses.pop(key.data)))
    for url in responses:
        on_reply(url, None)
