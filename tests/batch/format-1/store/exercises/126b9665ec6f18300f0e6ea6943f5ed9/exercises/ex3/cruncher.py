"""ex3: this is correct, but slow. lesson.md has the task."""

from workload import crunch


def crunch_all(jobs: list[str]) -> list[str]:
    """Return the result of each job, in order. You may make this an `async def`."""
    return [crunch(job) for job in jobs]


if __name__ == "__main__":
    import asyncio
    import time

    began = time.perf_counter()
    results: object = crunch_all(["a:1", "b:1", "c:1", "d:1"])
    if asyncio.iscoroutine(results):
        results = asyncio.run(results)
    print(f"{results} after {time.perf_counter() - began:.1f} s")
