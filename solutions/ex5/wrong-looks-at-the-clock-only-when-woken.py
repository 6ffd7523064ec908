# expect: missed-deadline
import selectors
import socket
import time

from wire import address_of, body_of, request_for


def poll_all(urls, on_reply, timeout):
    selector = selectors.DefaultSelector()
    for url in urls:
        connection = socket.create_connection(address_of(url))
        connection.sendall(request_for(url))
        selector.register(connection, selectors.EVENT_READ, (url, bytearray()))
    deadline = time.monotonic() + timeout
    while selector.get_map() and time.monotonic() < deadline:
        for key, _ in selector.select(timeout):  # here
            url, response = key.data
            if piece := key.fileobj.recv(4096):
                response += piece
            else:
                selector.unregister(key.fileobj)
                on_reply(url, body_of(response))
    for key in selector.get_map().values():
        on_reply(key.data[0], None)
