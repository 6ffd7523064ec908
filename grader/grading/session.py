"""One submission, loaded into a sandbox."""

from typing import Literal

from grader.course.exercise import DRIVER, Exercise
from grader.course.public_driver import public_driver
from grader.errors import CourseError, GraderFailure
from grader.grading.loading import load_for
from grader.inside.protocol.host import Action, HostEvent, Loaded, Paused, Resume, Scenario, Stop, Trace
from grader.sandbox.sandbox import Sandbox
from grader.submission.files import Submission


class Session:
    def __init__(self, sandbox: Sandbox, exercise: Exercise, submission: Submission, real_time: bool) -> None:
        """Starts loading, and does not wait for it."""
        self.sandbox, self.exercise, self.submission = sandbox, exercise, submission
        self._real_time = real_time
        self._load(_driver_for_public_checks(exercise))

    def load_secrets(self) -> None:
        """The sandbox may hold another exercise by now, so this always loads."""
        self.wait_until_loaded()
        self._load(self.exercise.files.get(DRIVER))

    def _load(self, driver: bytes | None) -> None:
        self._driver = driver
        self._loaded: Loaded | None = None
        self.sandbox.send(load_for(self.sandbox, self.exercise, self.submission, driver, self._real_time))

    def wait_until_loaded(self) -> Loaded:
        if self._loaded is None:
            loaded = self.sandbox.receive()
            assert isinstance(loaded, Loaded)
            self._loaded = loaded
        return self._loaded

    @property
    def clock(self) -> Literal["simulated", "real"]:
        return self.wait_until_loaded().clock

    @property
    def has_signals(self) -> bool:
        return self.wait_until_loaded().has_signals

    def start(self, scenario: Scenario) -> None:
        name = (scenario.request.driver or "").encode()
        if name not in (self._driver or b"") and name in self.exercise.files.get(DRIVER, b""):
            self.load_secrets()  # the suite finds this driver's name in a way that could not be foreseen
        if not self.has_signals and self.exercise.manifest.needs_signals:
            raise GraderFailure(
                f"{self.exercise.id} needs signals, which Windows does not have, so nothing was scored."
                " Start Docker, and grade it again."
            )
        self.sandbox.send(scenario)

    def next_pause(self) -> tuple[list[HostEvent], Paused] | Trace:
        """What has happened when the judge next needs the host, or else the trace of the call."""
        events: list[HostEvent] = []
        while not isinstance(message := self.sandbox.receive(), Paused | Trace):
            assert not isinstance(message, Loaded)
            events.append(message)
        if isinstance(message, Paused):
            return events, message
        if message.ending == "starved":
            raise GraderFailure("This machine is too busy to finish the grading. Nothing was scored; try again.")
        return message

    def abort(self, paused: Paused) -> None:
        """End the call, so that the sandbox can be used again."""
        self.resume([Stop()], Resume(paused.now, None))
        if not isinstance(pause := self.next_pause(), Trace):
            self.abort(pause[1])

    def resume(self, actions: list[Action], resume: Resume) -> None:
        self.sandbox.send(*actions, resume)


def _driver_for_public_checks(exercise: Exercise) -> bytes | None:
    """A submission can read driver.py, and print it into its report."""
    try:
        return public_driver(exercise)
    except CourseError:  # `check_suite` refuses such a course, but a batch folder may hold an older one
        return exercise.files.get(DRIVER)
