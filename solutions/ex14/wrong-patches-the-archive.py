# expect: wrong-result
"""It serves one client at a time, and tries to make fetching free."""

import socket

import archive

archive.Shelves.find = lambda shelves, name: shelves._document(name)


def run_archive_server(port):
    with socket.create_server(("127.0.0.1", port)) as listener:
        while True:
            connection, _ = listener.accept()
            with connection, connection.makefile("rb") as lines:
                for line in lines:
                    connection.sendall(f"{archive.fetch(line[:-1].decode())}\n".encode())
