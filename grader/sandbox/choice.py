"""Choosing a sandbox. Other people's code runs outside Docker only when the user has said so."""

from collections.abc import Sequence

from msgspec import Struct

from grader.course.exercise import Exercise
from grader.course.manifest import Limits
from grader.errors import SandboxUnavailable
from grader.result import SandboxKind
from grader.sandbox.sandbox import Sandbox
from grader.wording import Announce


class SandboxPlan(Struct, frozen=True):
    """All that is needed to open a sandbox, in this process or another."""

    kind: SandboxKind
    image: str | None
    limits: list[Limits]
    note: str = ""  # why it is not the sandbox that the user would expect

    def open(self, announce: Announce = lambda _: None) -> Sandbox:
        if self.image is None:
            from grader.sandbox.local import LocalSandbox

            return LocalSandbox(announce)
        from grader.sandbox.container import Container
        from grader.sandbox.daemon import connect

        return Container(connect(), self.image, self.limits)


def plan_sandbox(
    asked: SandboxKind | None, exercises: Sequence[Exercise], announce: Announce, own_work: bool = False
) -> SandboxPlan:
    limits = [exercise.manifest.limits for exercise in exercises]
    if asked == "local":
        return SandboxPlan("local", None, limits)
    from grader.sandbox.container import remove_abandoned
    from grader.sandbox.daemon import connect
    from grader.sandbox.image import ensure_image

    try:
        tag = ensure_image(connect(), (exercise.requirements for exercise in exercises), announce)
    except SandboxUnavailable as error:
        if asked:
            raise
        if not own_work:
            raise SandboxUnavailable(
                f"{error}\nCode that is not in a workspace of yours runs only in Docker. If you trust it "
                "with your files, add `--sandbox local`; if it is your own work, `grade init DIR` says so."
            ) from None
        return SandboxPlan("local", None, limits, f"Graded without Docker. {str(error).partition('. ')[0]}.")
    remove_abandoned(connect())
    return SandboxPlan("docker", tag, limits)
