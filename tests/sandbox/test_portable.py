"""The path for macOS and Windows, which does without fork and /proc."""

import pytest

from tests.answers import findings, kinds


@pytest.fixture(autouse=True)
def portable(monkeypatch):
    monkeypatch.setenv("GRADE_PORTABLE", "1")


def test_it_is_labelled_as_practice_and_spawns_its_processes(graded):
    source = """
        import multiprocessing
        print(multiprocessing.get_start_method())
        def crunch_all(jobs):
            raise KeyError("nothing yet")
    """
    report = graded("ex3", source)
    assert (report["clock"], kinds(report), findings(report)[0]["line"]) == ("real", {"raised"}, 4)
    assert "Practice" in report["notes"][0] and report["checks"][0]["output"].strip() == "spawn"


def test_a_blocked_loop_is_found_on_its_line(graded):
    source = """
        from workload import crunch
        async def index_all(docs):
            return [crunch(doc) for doc in docs]
    """
    report = graded("ex2", source)
    assert report["score"] == 0 and {"kind": "loop-blocked", "line": 3}.items() <= findings(report)[1].items()


@pytest.mark.parametrize(
    ("source", "kind"), [("import os; os._exit(3)", "exited"), ("while 1: print(1 << 9999)", "limit")]
)
def test_it_survives_a_submission_that_does_not(graded, source, kind):
    assert kinds(graded("ex3", source)) == {kind}
