"""Making calls. A check runs again for each schedule, and checks that make the same call share its runs."""

from collections.abc import Callable

from grader.grading.execution import Recording
from grader.grading.hosting.host import Host
from grader.grading.reports import Reports
from grader.grading.runaways import Runaways
from grader.grading.search.search import Attempt, Search
from grader.grading.session import Session
from grader.inside.protocol.host import Scenario, Trace


class Schedules:
    """The runs of one call, in the order of the search."""

    def __init__(self, search: Search) -> None:
        self.search = search
        self.attempts: list[Attempt] = []
        self.recordings: dict[tuple[int, bool], Recording] = {}  # by position, and whether it is explained

    def has(self, position: int) -> bool:
        """Ask only when the run before it has been made."""
        if position == len(self.attempts) and (attempt := self.search.next_attempt()):
            self.attempts.append(attempt)
        return position < len(self.attempts)


class Calls:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._runaways = Runaways(session.exercise.manifest.limits)
        self._schedules: dict[object, Schedules] = {}

    def schedules_of(self, key: object) -> Schedules:
        if key not in self._schedules:
            self._schedules[key] = Schedules(Search(self.session.exercise.manifest.search))
            self._schedules[key].has(0)
        return self._schedules[key]

    def run(
        self, schedules: Schedules, position: int, explain: bool, scenario: Callable[..., Scenario], host: Host
    ) -> Recording:
        if recording := schedules.recordings.get((position, explain)):
            for pause in recording.pauses:
                host.handle(*pause)
            return recording
        attempt, limits, pauses = schedules.attempts[position], self._runaways.limits, list[object]()
        if not (trace := self._runaways.known_outcome):
            trace = self._call(
                scenario(limits=limits, schedule=attempt.schedule._replace(explain=explain)), host, pauses
            )
            self._runaways.note(trace, self.session.clock == "real" or bool(trace.real_timer))
        recording = schedules.recordings[position, explain] = Recording(
            attempt, limits, trace, Reports(trace.reports), pauses, explain
        )
        if not explain:
            schedules.search.add(attempt, trace, recording.reports)
        return recording

    def _call(self, scenario: Scenario, host: Host, pauses: list[object]) -> Trace:
        self.session.start(scenario)
        while not isinstance(pause := self.session.next_pause(), Trace):
            pauses.append(pause)
            try:
                reply = host.handle(*pause)
            except Exception:
                self.session.abort(pause[1])
                raise
            self.session.resume(*reply)
        return pause


class Exploration:
    """One check's way through the schedules of its calls. All of its calls move on together."""

    def __init__(self, calls: Calls) -> None:
        self._calls = calls
        self.positions: dict[Schedules, int] = {}
        self._current: dict[Schedules, int] = {}  # of those that the check has used in this pass
        self._exhausted: set[Schedules] = set()
        self.to_explain: Recording | None = None

    def run(self, key: object, scenario: Callable[..., Scenario], host: Host) -> Recording:
        schedules = self._calls.schedules_of(key)
        position = 0 if schedules in self._exhausted else self.positions.setdefault(schedules, 0)
        self._current[schedules] = position
        explain = self.to_explain is not None and schedules.recordings.get((position, False)) is self.to_explain
        return self._calls.run(schedules, position, explain, scenario, host)

    def advance(self) -> bool:
        """Returns whether there is another pass to make."""
        current, self._current = self._current, {}
        for schedules in [each for each in current if each not in self._exhausted]:
            if schedules.has(self.positions[schedules] + 1):
                self.positions[schedules] += 1
            else:
                self._exhausted.add(schedules)
        return not self._exhausted.issuperset(current)
