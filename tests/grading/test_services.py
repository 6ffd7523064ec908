import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import CourseError
from grader.grading.hosting.loop import Loop
from grader.grading.hosting.services import Services
from grader.inside.protocol.host import Answer, Called
from tests.calling import encoded, finding_of, result_of, seeded
from tests.grading.test_reports import values

STORE = """
    import asyncio
    import threading
    import time
    from collections.abc import Callable

    class Full(Exception):
        pass

    class Cursor:
        def __init__(self, rows):
            self.rows = list(rows)

        def __iter__(self):
            return self

        def __next__(self) -> str:
            if not self.rows:
                raise StopIteration
            return self.rows.pop(0)

    class Store:
        def __init__(self, items=None):
            self.items, self.lock = dict(items or {}), threading.Lock()

        def get(self, key: str) -> int:
            value = self.items[key]
            time.sleep(0.1)
            return value

        def put(self, key: str, value: int) -> None:
            if value > 99:
                raise Full(key)
            time.sleep(0.1)
            self.items[key] = value

        async def get_later(self, key: str) -> int:
            await asyncio.sleep(1)
            return self.items[key]

        def add(self, key: str) -> None:
            with self.lock:
                self.put(key, self.get(key) + 1)

        def watch(self, key: str, on_value: Callable[[int], object]) -> None:
            threading.Timer(2, lambda: on_value(self.items[key])).start()

        def keys(self) -> Cursor:
            return Cursor(self.items)

        def broken(self, key: str) -> None:
            return self.no_such_thing

    default = Store()
    get = default.get
"""


def graded(source, body, **options):
    suite = "from store import *\nfrom grader.suite import *\ndef test_it(submission, workload):\n"
    suite += "".join(f"    {line}\n" for line in encoded(body).decode().splitlines())
    return result_of(source, suite, {"store.py": STORE}, services=["store.Store", "store.Cursor"], **options)


def passes(source, body, **options):
    result = graded(source, body, **options)
    assert result.full_marks, finding_of(result)


def test_the_log_has_arguments_results_times_threads_and_lines(sandbox):
    source = """
        import threading
        def main(store):
            other = threading.Thread(target=lambda: store.get("b"))
            other.start()
            store.put("a", value=store.get("a") + 1)
    """
    body = """
        store = Store({"a": 1, "b": 5})
        run = submission.call("main", store)
        assert store.items == {"a": 2, "b": 5}
        log = {(c.operation, c.arguments, c.result, c.start, c.end, c.thread, c.line) for c in run.calls()}
        assert log == {
            ("get", ("a",), 1, 0, 0.1, "0", 5), ("get", ("b",), 5, 0, 0.1, "0.1", 3),
            ("put", ("a", 2), None, 0.1, 0.2, "0", 5)
        }
    """
    passes(source, body, sandbox=sandbox)


@pytest.mark.parametrize("real_time", [False, True])
def test_async_calls_overlap_and_a_cancelled_one_has_no_effect(real_time):
    source = """
        import asyncio, contextlib
        async def main(store):
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(store.get_later("a"), 0.05)
            return await asyncio.gather(*(store.get_later("a") for _ in range(30)))
    """
    body = """
        run = submission.call("main", Store({"a": 1}))
        assert run.result == [1] * 30 and run.most_at_once == 30 and run.most_threads == 1
        assert [call.fate for call in run.calls()] == [None, *["answers"] * 30]
    """
    passes(source, body, real_time=real_time)


def test_a_services_lock_holds_on_simulated_time():
    source = """
        from concurrent.futures import ThreadPoolExecutor
        def main(store):
            with ThreadPoolExecutor(3) as pool:
                list(pool.map(store.add, "aaa"))
    """
    passes(
        source,
        'run = submission.call("main", store := Store({"a": 0}))\nassert store.items["a"] == 3 and run.elapsed == 0.6',
    )


def test_services_callbacks_and_exceptions_cross_and_other_processes_connect():
    source = """
        import multiprocessing, queue, store
        def main():
            heard = queue.Queue()
            store.Store().watch("a", heard.put)
            try:
                store.default.put("a", 100)
            except store.Full as error:
                refused = error.args
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                return heard.get(), refused, list(store.default.keys()), pool.apply(store.get, ["b"])
    """
    body = """
        workload.service(Store({"a": 1, "b": 2}))
        assert submission.call("main").result == (1, ("a",), ["a", "b"], 2)
    """
    passes(source, body)


def test_failures_can_be_scripted_also_with_a_class_that_only_the_suite_has():
    source = """
        def main(store):
            try:
                return store.get("a"), store.get("a")
            except ConnectionError as error:
                return type(error).__name__, store.get("a")
    """
    body = """
        class Dropped(ConnectionError): ...
        store = Store({"a": 1})
        workload.fail(store.get, Dropped(), calls=[1], after=2)
        run = submission.call("main", store)
        assert run.result == ("Dropped", 1) and run.elapsed == 2.2
    """
    passes(source, body)


@pytest.mark.parametrize(
    "attack",
    [
        "store.items['a'] = 9",
        "store.put('a', '9')",
        "store.get('unknown')",
        "store.put('a')",
        "sys.modules['grader.inside.runtime.services'].call_service('store.Store', 0, '__init__', {'a': 9})",
        "sys.modules['grader.inside.runtime.services'].call_service('store.Store', 7, 'get', 'a')",
        "sys.modules['grader.inside.runtime.services'].call_service([], 0, 3)",
        "type(store).put.__wrapped__(store, 'a', 9)",
    ],
)
def test_state_is_out_of_reach_and_a_bad_call_is_the_students_fault(attack):
    body = (
        'run = submission.call("main", store := Store({"a": 1}))\nassert run.result is None and store.items["a"] == 9'
    )
    finding = finding_of(graded(f"import sys\ndef main(store):\n    {attack}", body))
    assert (finding.kind, finding.line) == ("raised", 3)


def test_a_bug_in_a_service_is_the_courses_fault():
    with pytest.raises(CourseError, match=r"broken\(\) broke at line \d+: AttributeError"):
        graded("def main(store): store.broken('a')", 'submission.call("main", Store()).result')


def test_a_finding_can_point_at_a_logged_call_and_reading_the_log_changes_nothing():
    source = "def main(store):\n    store.get('a')\n    store.get('a')\n"
    pointed = """
        run = submission.call("main", Store({"a": 1}))
        assert len(run.calls("get")) == 1, f"repeated-work: It read again{run.calls()[1].at}."
    """
    finding = finding_of(graded(source, pointed))
    assert (finding.line, finding.message) == (3, "It read again at answer.py:3.")
    general = 'run = submission.call("main", Store({"a": 1}))\nslow = run.elapsed < 0.15\nrun.calls()\nassert slow'
    assert finding_of(graded(source, general)).kind == "sequential"


def test_a_lost_update_in_a_service_is_told_by_its_calls():
    source = """
        class Counter:
            def __init__(self, store):
                self.store = store
            def add(self):
                value = self.store.get("a")
                self.store.put("a", value + 1)
    """
    body = """
        store = Store({"a": 1})
        submission.call_together("Counter", store, threads=[[("add",)], [0.15, ("add",)]]).result
        assert store.items["a"] == 3
    """
    finding = finding_of(graded(source, body))
    assert [(step.thread, step.source.line, step.subject, step.value) for step in finding.story.steps] == [
        (0, 5, "get('a')", "1"),
        (1, 5, "get('a')", "1"),
        (0, 6, "put('a', 2)", ""),
        (1, 6, "put('a', 2)", ""),
    ]


def test_the_same_module_works_without_the_grader(tmp_path):
    (tmp_path / "store.py").write_bytes(encoded(STORE))
    program = "import store; s = store.Store({'a': 1}); s.add('a'); print(s.get('a'))"
    assert subprocess.check_output([sys.executable, "-S", "-c", program], cwd=tmp_path, text=True) == "2\n"


def test_an_error_on_the_drivers_own_line_is_not_called_the_students():
    driver = "def use(main):\n    return main().missing\n"
    suite = "def test_it(submission):\n    assert submission.call('main', driver='use').result"
    finding = finding_of(result_of("def main(): return 1", suite, {"driver.py": driver}))
    assert "Your code raised" not in finding.message and "driver" in finding.message


def test_pages_can_have_their_own_bodies_statuses_and_links():
    source = """
        from urllib.error import HTTPError
        from urllib.request import urlopen
        def main(start):
            try:
                urlopen(urlopen(start).read().decode())
            except HTTPError as error:
                return error.code, error.read(), error.headers["X-Why"]
    """
    suite = """
        def test_it(submission, web):
            gone = web.page("/gone?x=1", "sorry", latency=1, status=410, headers={"X-Why": "old"})
            web.page("/moved", gone)
            run = submission.call("main", web.page("/", "", status=302, headers={"Location": "/moved"}))
            assert run.result == (410, b"sorry", "old")
            assert [(call.key, call.line) for call in run.calls()][0] == ("/gone?x=1", 5)
    """
    assert result_of(source, suite).full_marks


class Vault:
    def __init__(self):
        self.code = "unchanged"

    def echo(self, value=None, number: int = 0):
        return value

    def _open(self):
        self.code = "opened"


TAGGED = st.dictionaries(
    st.sampled_from(["service", "callback", "error", "function", "tuple"]),
    st.lists(values | st.just(f"{__name__}.Vault") | st.just(0), max_size=3) | values,
    min_size=1,
    max_size=1,
)
REQUESTS = st.tuples(
    st.sampled_from([f"{__name__}.Vault"] * 4 + ["function", "console", None, []]),
    st.sampled_from([None, 0, 0, -1, 7, "0", 1.5]),
    st.sampled_from(["echo"] * 4 + ["_open", "__init__", "__setattr__", "code", 3]),
    st.lists(values | TAGGED, max_size=2) | values,
    st.just({"dict": []}) | st.just({"dict": [["number", "1"]]}) | values,
)


@seeded(600)
@given(REQUESTS.map(json.dumps) | st.text(max_size=5))
def test_any_request_gets_one_answer_and_reaches_only_operations(payload):
    services = Services(loop := Loop(), [f"{__name__}.Vault"], [vault := Vault()], [], "call")
    services.start(Called(1, 1, payload, ""))
    loop.run()
    assert [type(action) for action in loop.actions] == [Answer] and vault.code == "unchanged"
    assert {entry.operation for entry in services.log} <= {"echo"}


def test_an_answer_that_the_submission_has_made_too_large_is_its_own_fault():
    suite = """
        def test_it(submission):
            kept = []
            assert submission.call("main", lambda text: kept.append(text) or kept).result
    """
    assert finding_of(result_of("def main(keep):\n    while True: keep('x' * 900_000)", suite)).kind == "raised"
