from pathlib import Path

HERE = Path(__file__).parent
TESTS, KITCHEN = ((HERE / name).read_bytes() for name in ("kitchen_tests.py", "kitchen.py"))


def failures(result):
    return {check.id: check.findings[0] for check in result.checks if not check.passed}


def test_all_that_can_cross(graded, sandbox):
    result = graded(TESTS, KITCHEN, module="kitchen", sandbox=sandbox)
    assert not failures(result) and (result.score, result.clock) == (33, "simulated")
