"""All that one server knows."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from grader.course.course import Course
from grader.result import SandboxKind
from grader.serve.answers import Answers
from grader.serve.history import History
from grader.serve.runner import Runner
from grader.submission.workspace import Workspace
from grader.wording import Announce


@dataclass
class Site:
    workspace: Workspace
    course: Callable[[], Course]  # called for each request, so that an update by `grade init` needs no restart
    sandbox: SandboxKind | None
    first_exercise: str | None
    announce: Announce

    def __post_init__(self) -> None:
        self.id = self.workspace.state.name
        self.answers = Answers(self.workspace)
        self.runner = Runner()
        self.histories: defaultdict[str, History] = defaultdict(History)  # by exercise
