import pytest

from tests.calling import finding_of, result_of

REFUSES = """
    def main():
        try:
            int("x")
        except ValueError as error:
            raise error
"""


@pytest.mark.parametrize(("markers", "line"), [("{run.at.raised}", 5), ("{run.at.started}{run.at.caught}", 4)])
def test_a_run_that_raised_as_asked_can_be_read_and_the_first_marker_with_a_line_counts(markers, line):
    suite = f"""
        def test_it(submission):
            run = submission.call("main")
            assert run.raised(ValueError) and run.children_left == 0
            assert not run, f"wrong-result: Too soon{markers}."
    """
    assert finding_of(result_of(REFUSES, suite)).message == f"Too soon at answer.py:{line}."


def test_a_handler_that_only_passes_an_exception_on_is_not_blamed_for_catching_it():
    suite = """
        def test_it(submission):
            run = submission.call("main")
            assert run.raised(ValueError)
            assert not run, f"wrong-result: Too soon{run.at.caught}."
    """
    assert finding_of(result_of(REFUSES.replace("raise error", "raise"), suite)).line is None


@pytest.mark.parametrize("check", ["not run.raised()", "run.raised() and run.result"])
def test_an_exception_that_was_not_wanted_is_the_finding(check):
    suite = f"def test_it(submission):\n    run = submission.call('main')\n    assert {check}"
    assert finding_of(result_of(REFUSES, suite)).kind == "raised"


def test_an_exception_in_a_group_counts_only_when_asked():
    suite = """
        def test_it(submission):
            run = submission.call("main")
            assert not run.raised(OSError) and run.raised(OSError, in_group=True)
    """
    assert result_of("def main(): raise ExceptionGroup('all', [FileNotFoundError()])", suite).full_marks


@pytest.mark.parametrize("keyword", ["def", "async def"])
def test_calls_in_turn_share_a_process_and_the_wrong_one_is_named(keyword):
    source = f"{keyword} main(item, seen=[]):\n    seen.append(item)\n    return seen[:]"
    suite = "def test_it(submission):\n    assert submission.call_in_turn('main', [1], [2]).result == [[1], [2]]"
    finding = finding_of(result_of(source, suite))
    assert finding.message.startswith("In call 2: ") and (finding.actual, finding.expected) == ("[1, 2]", "[2]")
    assert finding.scenario == "main(1), then main(2), in one process"


def test_a_function_of_the_suite_is_a_service():
    source = "async def main(note, wait):\n    note(await wait(2))"
    suite = """
        import asyncio

        async def wait(seconds: float):
            await asyncio.sleep(seconds)
            return "late"

        class Notes(list):
            def note(self, text):
                self.append(text)

        def test_it(submission):
            run = submission.call("main", (notes := Notes()).note, wait)
            assert notes == ["late"]
            assert [(c.operation, c.end, c.line) for c in run.calls()] == [("wait", 2, 2), ("note", 2, 2)]
    """
    assert result_of(source, suite).full_marks


def test_the_helpers_of_multiprocessing_are_not_children_that_were_left():
    source = """
        import multiprocessing
        def main(join):
            child = multiprocessing.get_context("forkserver").Process(target=__import__("time").sleep, args=[1])
            child.start()
            child.join(None if join else 0.1)
    """
    suite = """
        def test_it(submission):
            for join in (True, False):
                run = submission.call("main", join)
                assert (run.children_left, run.most_children) == (0 if join else 1, 1)
    """
    assert result_of(source, suite).full_marks


def test_a_quoted_string_that_looks_like_a_marker_is_harmless():
    suite = """
        def test_it(submission):
            assert not (text := submission.call("main").result), f"wrong-result: You gave {text}."
    """
    assert finding_of(result_of("main = lambda: '{at:stack:zz}{at:waiting:a:b}{at:call:²}'", suite)).line is None


@pytest.mark.parametrize("real_time", [False, True])
def test_a_loop_that_only_waits_is_not_blocked(real_time):
    source = "import asyncio\nasync def main():\n    await asyncio.sleep(0.5)"
    suite = "def test_it(submission):\n    assert submission.call('main', on_loop=True).longest_stall < 0.45"
    assert result_of(source, suite, real_time=real_time).full_marks


def test_a_return_that_leaves_a_lock_held_is_blamed():
    source = """
        import threading
        class Door:
            lock = threading.Lock()
            def enter(self):
                self.lock.acquire()
                return False
    """
    suite = """
        def test_it(submission):
            assert submission.call_together("Door", threads=[[("enter",)]], after=[("enter",)]).result
    """
    assert finding_of(result_of(source, suite)).line == 6


@pytest.mark.parametrize(
    "loop",
    [
        "while at < len(words): total += len(words[at])",
        "while at >= 0: at += 1",
        "while len(words) > at: at -= 1",
        "while words and 0 <= total: total += 0.5",
    ],
)
def test_a_loop_that_does_not_advance_or_goes_the_wrong_way_is_seen_to_be_endless(loop):
    source = f"def main(words):\n    at = total = 0\n    {loop}"
    finding = finding_of(
        result_of(source, "def test_it(submission):\n    assert submission.call('main', ['a']).result")
    )
    assert "nothing could end" in finding.message


FAILING_JOB = """
    def test_it(submission, workload):
        assert submission.call("main", workload.jobs(1, 1, failing=[0]).inputs[0]).raised(ValueError)
"""


def finding_with_jobs(source, suite):
    files = {"jobs.py": b"def work(job): ..."}
    return finding_of(result_of(source, suite, files=files, work=["jobs.work"]))


def test_a_group_in_place_of_the_wanted_error_is_blamed_on_the_task_group():
    source = """
        import asyncio, jobs
        async def one(job):
            jobs.work(job)
        async def main(job):
            async with asyncio.TaskGroup() as group:
                group.create_task(one(job))
    """
    finding = finding_with_jobs(source, FAILING_JOB)
    assert finding.stack[-1].code.startswith("async with") and "TaskGroup" in finding.hint


def test_an_error_that_only_ended_a_thread_is_blamed_where_it_did():
    source = """
        import threading, jobs
        def one(job):
            jobs.work(job)
        def main(job):
            (thread := threading.Thread(target=one, args=[job])).start()
            thread.join()
    """
    finding = finding_with_jobs(source, FAILING_JOB)
    assert (finding.kind, finding.stack[-1].code) == ("error-swallowed", "jobs.work(job)")


@pytest.mark.parametrize("module", ["queue", "asyncio"])
def test_the_queue_marker_passes_over_a_librarys_own_queue(module):
    source = f"""
        import {module}
        from concurrent.futures import ProcessPoolExecutor
        def main():
            ProcessPoolExecutor(1)
            return {module}.Queue().maxsize
    """
    suite = """
        def test_it(submission):
            run = submission.call("main")
            assert run.result, f"wrong-result: It has no bound{run.at.queue}."
    """
    assert finding_of(result_of(source, suite)).stack[-1].code.startswith("return")


def test_a_thread_that_dies_at_a_line_is_blamed_before_a_task_that_a_library_ended():
    source = """
        import asyncio, gc, threading
        async def main():
            asyncio.create_task(asyncio.to_thread(int, "x"))
            await asyncio.sleep(1)
            gc.collect()
            threading.Thread(target=lambda: 1 / 0).start()
            await asyncio.Event().wait()
    """
    finding = finding_of(result_of(source, "def test_it(submission):\n    assert submission.call('main').result"))
    assert "ZeroDivisionError" in finding.message and finding.line == 6
