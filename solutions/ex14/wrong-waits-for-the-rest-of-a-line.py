# expect: shutdown-late
import asyncio
import signal
from contextlib import closing, suppress

from archive import fetch_async

GRACE_SECONDS = 5


async def run_archive_server(port: int) -> None:
    stopping = asyncio.Event()
    handlers: set[asyncio.Task[None]] = set()
    idle: set[asyncio.Task[None]] = set()

    async def handle(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        me = asyncio.current_task()
        handlers.add(me)
        me.add_done_callback(handlers.discard)
        me.add_done_callback(idle.discard)
        writer.transport.set_write_buffer_limits(0)  # so that `drain` waits for the last byte
        with suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError), closing(writer):
            while not stopping.is_set():
                idle.add(me)
                line = await reader.readexactly(1)
                idle.discard(me)
                line += await reader.readuntil(b"\n")
                writer.write(f"{await fetch_async(line[:-1].decode())}\n".encode())
                await writer.drain()

    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopping.set)
    listener = await asyncio.start_server(handle, "127.0.0.1", port)
    await stopping.wait()
    listener.close()
    for handler in idle:
        handler.cancel()
    if handlers:
        await asyncio.wait(handlers, timeout=GRACE_SECONDS)
