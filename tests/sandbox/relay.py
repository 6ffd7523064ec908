"""The real daemon behind a relay that can refuse requests, ignore them, or edit replies."""

import asyncio
import re
import tempfile
import threading
from contextlib import suppress

from tests.batch.relay import DAEMON

MUTE = b""


def refusal(message, status=500):
    body = b'{"message": "%b"}' % message.encode()
    return b"HTTP/1.1 %d Error\r\nContent-Length: %d\r\n\r\n%b" % (status, len(body), body)


def event_stream(*events):
    chunks = b"".join(b"%x\r\n%b\r\n" % (len(event), event) for event in (*events, b""))
    return b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nTransfer-Encoding: chunked\r\n\r\n" + chunks


class Relay:
    """`answers` maps a pattern of request lines to the relay's own reply, or to a function that makes it."""

    def __init__(self):
        self.answers = {}
        self.edit_reply = lambda chunk: chunk
        self.requests = []  # the head of each
        self._folder = tempfile.TemporaryDirectory()  # pytest's paths are too long for a socket
        self.path = f"{self._folder.name}/docker.sock"
        self.environment = {"DOCKER_HOST": f"unix://{self.path}"}
        self._stopped = asyncio.Event()
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._servers = [self._runner.run(asyncio.start_unix_server(self._serve, self.path))]
        self._thread = threading.Thread(target=self._runner.run, args=[self._stopped.wait()])
        self._thread.start()

    def listen_with_tls(self, context):
        """Returns the port."""
        listening = asyncio.start_server(self._serve, "127.0.0.1", 0, ssl=context)
        self._servers.append(asyncio.run_coroutine_threadsafe(listening, self._runner.get_loop()).result())
        return self._servers[-1].sockets[0].getsockname()[1]

    def find(self, pattern):
        return [match for head in self.requests for match in re.findall(pattern, head)]

    def close(self):
        self._runner.get_loop().call_soon_threadsafe(self._stopped.set)
        self._thread.join()
        for server in self._servers:
            server.close()
        self._runner.close()
        self._folder.cleanup()

    async def _serve(self, from_client, to_client):
        from_daemon, to_daemon = await asyncio.open_unix_connection(DAEMON)
        answered = False

        def pass_on(chunk):
            nonlocal answered
            if re.match(rb"[A-Z]+ /\S* HTTP/1.1\r\n", chunk):
                self.requests.append(head := chunk.partition(b"\r\n\r\n")[0].decode())
                replies = [reply for pattern, reply in self.answers.items() if re.search(pattern, head)]
                if answered := bool(replies):
                    to_client.write(replies[0]() if callable(replies[0]) else replies[0])
            return b"" if answered else chunk

        with suppress(asyncio.CancelledError):
            await asyncio.gather(
                _copy(from_client, to_daemon, pass_on),
                _copy(from_daemon, to_client, lambda chunk: self.edit_reply(chunk)),
            )


async def _copy(source, sink, edit):
    try:
        with suppress(OSError):
            while chunk := await source.read(2**16):
                sink.write(edit(chunk))
                await sink.drain()
    finally:
        sink.close()
