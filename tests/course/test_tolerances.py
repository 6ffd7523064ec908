"""Whatever a lesson leaves to the student must not cost a point, also at the ends of its range."""

import pytest

from grader.course.course import Course
from grader.grading.verdict import grade
from tests.calling import calls_of, finding_of

RETRIER = """
    import asyncio, carrier
    async def get_quote(url, within):
        async with asyncio.timeout(within):
            for number in range(4):
                try:
                    async with asyncio.timeout(1):
                        return await carrier.request_quote(url)
                except (ConnectionError, TimeoutError):
                    if number == 3:
                        raise
                await asyncio.sleep(0.2 * 2**number * FACTOR)
"""


@pytest.mark.parametrize("factor", [1.05, 1.085, 1.5])
def test_ex11_takes_any_jitter(factor):
    with calls_of(RETRIER.replace("FACTOR", str(factor)), Course().exercise("ex11")) as calls:
        result = grade(calls.session, "seed")
    assert result.full_marks, finding_of(result)
