# expect: child-left
import asyncio
from asyncio.subprocess import PIPE


async def run_one(command, timeout):
    child = await asyncio.create_subprocess_exec(*command, stdout=PIPE, stderr=PIPE)  # here
    try:
        out, err = await asyncio.wait_for(child.communicate(), timeout)
    except TimeoutError:
        child.kill()
        return None
    return child.returncode, out, err


async def run_commands(commands, timeout):
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(run_one(command, timeout)) for command in commands]
    return [task.result() for task in tasks]
