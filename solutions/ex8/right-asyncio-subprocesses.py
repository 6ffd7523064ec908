"""The event loop reads all the pipes. A task ends its child however the task itself ends."""

import asyncio
from asyncio.subprocess import PIPE

Outcome = tuple[int, bytes, bytes]


async def run_one(command: list[str], timeout: float) -> Outcome | None:
    child = await asyncio.create_subprocess_exec(*command, stdout=PIPE, stderr=PIPE)
    try:
        out, err = await asyncio.wait_for(child.communicate(), timeout)
        return await child.wait(), out, err
    except TimeoutError:
        return None
    finally:
        if child.returncode is None:
            child.kill()
            await child.communicate()


async def run_commands(commands: list[list[str]], timeout: float) -> list[Outcome | None]:
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(run_one(command, timeout)) for command in commands]
    return [task.result() for task in tasks]
