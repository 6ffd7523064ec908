"""Choosing a sandbox. Other people's code runs outside Docker only when the user has said so."""

from collections.abc import Sequence

from msgspec import Struct

from grader.course.exercise import Exercise
from grader.course.manifest import Limits
from grader.errors import SandboxUnavailable
from grader.result import SandboxKind
from grader.sandbox.fallback import SandboxWithFallback
from grader.sandbox.sandbox import Sandbox
from grader.wording import Announce


class SandboxPlan(Struct):
    """All that is needed to open a sandbox. If Docker fails later and may be replaced, the plan becomes a local one."""

    kind: SandboxKind
    image: str | None
    limits: list[Limits]
    note: str = ""  # why it is not the sandbox that the user would expect
    asked: bool = True  # the user named this kind
    own_work: bool = False

    def open(self, announce: Announce = lambda _: None) -> Sandbox:
        if self.image is None:
            from grader.sandbox.local import LocalSandbox

            return LocalSandbox(announce)
        from grader.sandbox.container import Container
        from grader.sandbox.daemon import connect

        def replace(error: SandboxUnavailable) -> Sandbox:
            self._fall_back(error)
            return self.open(announce)

        try:
            container = Container(connect(), self.image, self.limits)
        except SandboxUnavailable as error:
            return replace(error)
        return container if self.asked else SandboxWithFallback(container, replace)

    def _fall_back(self, error: SandboxUnavailable) -> None:
        """The one rule for every failure to get a container."""
        if self.asked:
            raise error
        if not self.own_work:
            raise SandboxUnavailable(
                f"{error}\nCode that is not in a workspace of yours runs only in Docker. If you trust it "
                "with your files, add `--sandbox local`; if it is your own work, `grade init DIR` says so."
            ) from None
        self.kind, self.image = "local", None
        self.note = f"Graded without Docker. {str(error).partition('. ')[0]}."


def plan_sandbox(
    asked: SandboxKind | None, exercises: Sequence[Exercise], announce: Announce, own_work: bool = False
) -> SandboxPlan:
    limits = [exercise.manifest.limits for exercise in exercises]
    plan = SandboxPlan(asked or "docker", None, limits, asked=asked is not None, own_work=own_work)
    if plan.kind == "docker":
        from grader.sandbox.container import remove_abandoned
        from grader.sandbox.daemon import connect
        from grader.sandbox.image import ensure_image

        try:
            plan.image = ensure_image(connect(), (exercise.requirements for exercise in exercises), announce)
            remove_abandoned(connect())
        except SandboxUnavailable as error:
            plan._fall_back(error)
    return plan
