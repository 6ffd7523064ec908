"""A race or a deadlock in words: a column for each thread, and a row for each step."""

from grader.report.text import one_line
from grader.result import Story, StoryStep

MAX_COLUMN = 36
MIN_LAST_COLUMN = 44


def effect_of(step: StoryStep) -> str:
    """Such as "reads self.count: 0"."""
    subject, value = one_line(step.subject), one_line(step.value)
    match step.action:
        case "read" | "write":
            verb = "reads" if step.action == "read" else "writes" if value else "changes"
            return f"{verb} {subject}: {value}" if value else f"{verb} {subject}"
        case "call":
            return f"{subject} gives {value}" if value else f"calls {subject}"
        case "acquire":
            return f"finds {subject} taken" if value else f"takes {subject}"
        case "release":
            return f"releases {subject}"
        case "wait":
            return f"waits for {subject}" if subject else "waits"


def thread_names(story: Story) -> list[str]:
    """Equal calls are told apart by a number."""
    names = list(map(one_line, story.threads))
    return [
        f"{name} #{names[: at + 1].count(name)}" if names.count(name) > 1 else name for at, name in enumerate(names)
    ]


def story_lines(story: Story, width: int) -> list[tuple[str, str]]:
    """Each line with its role: "heading", "code", "effect" or "remark". A step may reach into empty columns."""
    names = thread_names(story)
    column = max(8, min(MAX_COLUMN, (width - MIN_LAST_COLUMN) // max(1, len(names) - 1)))
    if all(len(name) < column for name in names[:-1]):
        lines = [("heading", "".join(name.ljust(column) for name in names).rstrip())]
    else:
        lines = [("heading", " " * (column * at) + name) for at, name in enumerate(names)]
    previous = None
    for step in story.steps:
        margin = "|".ljust(column) * step.thread
        if step.source and (step.thread, step.source) != previous:
            lines.append(("code", f"{margin}{step.source.line:<3} {one_line(step.source.code)}"))
        lines.append(("effect", f"{margin}    {effect_of(step)}"))
        if step.remark:
            lines.append(("remark", f"{margin}    ^ {one_line(step.remark)}"))
        previous = step.thread, step.source
    return lines
