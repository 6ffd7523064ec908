"""`grade init`"""

from pathlib import Path

import click

from grader.cli.options import course_option, say
from grader.wording import count


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option("--ci", "service", type=click.Choice(["github", "gitlab"]), help="Add a workflow for pull requests.")
@click.option("--grader", "source", metavar="SOURCE", help="Where that workflow gets grade: OWNER/REPO@REF, or a URL.")
@course_option
def command(folder: Path | None, service: str | None, source: str | None, course_folder: Path | None) -> None:
    """Make a workspace, or bring one up to date.

    DIR is by default the workspace that you are in, or else ./work. What you have edited is never overwritten.
    What lies in it counts as your own work, which may run without Docker.

    With --course, the workspace follows a copy of that course from then on. Give it again to take an update.
    """
    from grader.ci.workflow import add_workflow
    from grader.cli.student import warn_if_inside_another_course
    from grader.course.course import Course
    from grader.submission import workspace as workspaces
    from grader.submission.courses import course_folder_of, enrol, is_bundled
    from grader.submission.search import default_workspace
    from grader.submission.starters import Handout, hand_out

    if source and not service:
        raise click.UsageError("--grader is for a workflow. Add --ci github or --ci gitlab.")
    folder = folder or default_workspace()
    known = workspaces.claimed(folder) or workspaces.moved(folder)
    if (followed := course_folder or course_folder_of(known)) is None:
        warn_if_inside_another_course()
    course = Course(followed)
    exercises = course.exercises()
    if service:
        say(f"{add_workflow(folder, service, source)} grades pull requests. Commit it with your work.")
        if not is_bundled(course):
            say(f"It grades the course in {source}, so put your exercises/ there. docs/ci.md says how.")
    new = [exercise.id for exercise in exercises if not (folder / exercise.id).exists()]
    handouts = hand_out(folder, exercises, claim=True)
    if course_folder:
        enrol(workspaces.claim(folder), course)

    added = sum(handout is Handout.ADDED for handout in handouts.values())
    say(f"{folder.resolve()} is your workspace: {count(added, 'file') if added else 'no files'} added.")
    if course_folder:
        say(f"It follows its own copy of the course in {course_folder}.")
    if known and new:
        say(f"New: {', '.join(new)}.")
    stubs = {f"{exercise.id}/{name}".lower() for exercise in exercises for name in exercise.stub_files}
    for path, handout in handouts.items():
        name = path.relative_to(folder)
        if handout is Handout.UPDATED:
            say(f"Updated {name}.")
        elif handout is Handout.EDITED:
            say(f"Kept {name}, which you edited.")
        elif handout is Handout.EDITED_AND_OUTDATED:
            is_stub = name.as_posix().lower() in stubs
            remedy = f"`grade reset {name.parts[0]}`" if is_stub else "rename yours and run `grade init`"
            say(f"Kept {name}, which you edited. The course has a newer one; to get it, {remedy}.")
    say("In it, `grade` says what to do next.")
