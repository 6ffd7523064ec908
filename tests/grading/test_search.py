"""Generated programs, against a model that tries every order of their steps."""

from functools import cache

from hypothesis import given
from hypothesis import strategies as st

from grader.grading.calls import Calls
from grader.grading.session import Session
from grader.sandbox.choice import plan_sandbox
from grader.submission.files import Submission
from tests.calling import builder_for, exercise_with, seeded

# A thread has one register. It reads into it, or writes it plus a number, or writes only if it is 0.
STEPS = st.tuples(st.sampled_from(["read", "write", "write if zero"]), st.sampled_from("xy"), st.integers(1, 3))
PROGRAMS = st.one_of(
    st.lists(st.lists(STEPS, min_size=2, max_size=4).map(tuple), min_size=2, max_size=2),
    st.lists(st.lists(STEPS, min_size=1, max_size=2).map(tuple), min_size=3, max_size=3),
).map(tuple)
PLACES = {"attribute": "self.{}", "item": "self.cells['{}']", "global": "{}"}


def source_of(program, place, locked):
    lines = ["import threading", "x = y = 0", "class Shared:", "    def __init__(self):"]
    lines += ["        self.x = self.y = 0", "        self.cells, self.lock = {'x': 0, 'y': 0}, threading.Lock()"]
    lines += ["    def state(self):", f"        return {place.format('x')}, {place.format('y')}"]
    for number, steps in enumerate(program):
        lines += [f"    def thread{number}(self):", "        global x, y", "        r = 0"]
        lines.append("        with self.lock:" if locked else "        if True:")
        for action, name, amount in steps:
            cell = place.format(name)
            write = f"{cell} = r + {amount + 3 * number}"
            lines.append(
                " " * 12 + {"read": f"r = {cell}", "write": write, "write if zero": f"if not r: {write}"}[action]
            )
        lines.append("        return r")
    return "\n".join(lines)


def depths_of(program):
    """For each outcome, the fewest pre-emptions that give it."""

    @cache
    def outcomes(positions, registers, cells, running):
        if not (runnable := [at for at, steps in enumerate(program) if positions[at] < len(steps)]):
            return {(registers, cells): 0}
        found = {}
        for at in runnable:
            action, name, amount = program[at][positions[at]]
            new_registers, new_cells, cell = list(registers), list(cells), "xy".index(name)
            if action == "read":
                new_registers[at] = cells[cell]
            elif action == "write" or not registers[at]:
                new_cells[cell] = registers[at] + amount + 3 * at
            moved = tuple(position + (each == at) for each, position in enumerate(positions))
            for outcome, depth in outcomes(moved, tuple(new_registers), tuple(new_cells), at).items():
                found[outcome] = min(found.get(outcome, 99), depth + (running != at and running in runnable))
        return found

    return outcomes((0,) * len(program), (0,) * len(program), (0, 0), None)


def outcomes_found(sandbox, exercise, source, threads):
    builder = builder_for(Calls(Session(sandbox, exercise, Submission("answer.py", source.encode()), False)))
    found = set()

    def one_pass():
        builder.start_pass()
        plans = [[(f"thread{number}",)] for number in range(threads)]
        outcomes = builder.call_together("Shared", threads=plans, after=[("state",)]).result
        found.add((tuple(result for (result,) in outcomes.threads), outcomes.after[0]))

    builder.explore(one_pass)
    return found


def test_every_outcome_of_up_to_two_preemptions_is_found_and_a_lock_allows_none():
    depths_seen = set()

    @seeded(40)
    @given(PROGRAMS, st.sampled_from(list(PLACES.values())))
    def check(program, place):
        depths = depths_of(program)
        depths_seen.update(depths.values())
        racy, locked = (
            outcomes_found(sandbox, exercise, source_of(program, place, lock), len(program)) for lock in (0, 1)
        )
        assert {outcome for outcome, depth in depths.items() if depth <= 2} <= racy <= depths.keys()
        assert locked == {outcome for outcome, depth in depths.items() if depth == 0}

    with exercise_with() as exercise, plan_sandbox("local", [exercise], print).open() as sandbox:
        check()
    assert {1, 2} <= depths_seen
