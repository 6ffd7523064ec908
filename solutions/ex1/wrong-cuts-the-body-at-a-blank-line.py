# expect: wrong-result
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit


def fetch(url):
    parts = urlsplit(url)
    with socket.create_connection((parts.hostname, parts.port)) as connection:
        connection.sendall(f"GET {parts.path} HTTP/1.0\r\n\r\n".encode())
        response = connection.makefile("rb").read()
    if response.split()[1] != b"200":
        raise OSError(f"{url} failed")
    return response.split(b"\r\n\r\n")[1].decode()


def fetch_all(urls):
    with ThreadPoolExecutor(100) as pool:
        return list(pool.map(fetch, urls))  # here
