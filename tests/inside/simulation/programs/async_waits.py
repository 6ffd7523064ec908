"""Each case waits for a future, with a timeout, and is true if the future was done in time."""

import asyncio
import os
import socket
import threading


async def _happened(case, timeout, event_after):
    loop = asyncio.get_running_loop()
    future = loop.create_future()
    loop.call_later(event_after, future.set_result, True)
    try:
        return bool(await globals()[case](future, timeout))
    except TimeoutError:
        return False


def _then(future, action, *arguments):
    future.add_done_callback(lambda _: action(*arguments))


async def wait_for(future, timeout):
    return await asyncio.wait_for(future, timeout)


async def timeout_block(future, timeout):
    async with asyncio.timeout(timeout):
        return await future


async def timeout_at(future, timeout):
    async with asyncio.timeout_at(asyncio.get_running_loop().time() + timeout):
        return await future


async def wait(future, timeout):
    done, _ = await asyncio.wait([future], timeout=timeout)
    return done


async def as_completed(future, timeout):
    return [await each for each in asyncio.as_completed([future], timeout=timeout)]


async def cancelled_sleep(future, timeout):
    sleep = asyncio.create_task(asyncio.sleep(timeout))
    _then(future, sleep.cancel)
    await asyncio.wait([sleep])
    return sleep.cancelled()


async def queue_get(future, timeout):
    empty = asyncio.Queue()
    _then(future, empty.put_nowait, True)
    return await asyncio.wait_for(empty.get(), timeout)


async def lock(future, timeout):
    held = asyncio.Lock()
    await held.acquire()
    _then(future, held.release)
    return await asyncio.wait_for(held.acquire(), timeout)


async def to_thread(future, timeout):
    flag = threading.Event()
    _then(future, flag.set)
    return await asyncio.wait_for(asyncio.to_thread(flag.wait), timeout)


async def from_another_thread(future, timeout):
    async def relay():
        return await future

    return await asyncio.to_thread(
        asyncio.run_coroutine_threadsafe(relay(), asyncio.get_running_loop()).result, timeout
    )


async def stream(future, timeout):
    ours, theirs = socket.socketpair()
    reader, _writer = await asyncio.open_connection(sock=ours)
    _then(future, theirs.send, b"line\n")
    return await asyncio.wait_for(reader.readline(), timeout)


async def child_process(future, timeout):
    reader, writer = os.pipe()
    child = await asyncio.create_subprocess_exec("cat", stdin=reader)
    _then(future, os.close, writer)
    return await asyncio.wait_for(child.wait(), timeout) == 0
