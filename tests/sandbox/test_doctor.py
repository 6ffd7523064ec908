from tests.answers import write
from tests.cli.lessons import add_exercise


def test_it_grades_a_program_of_its_own_and_never_waits_for_the_courses(cli, tmp_path, no_docker):
    course = add_exercise(tmp_path / "course", "one")
    write(course / "exercises/one/doubler.py", f"open({str(tmp_path / 'ran')!r}, 'w')")
    done = cli("doctor", "--course", course, env=no_docker | {"GRADE_PORTABLE": "1"})
    assert done.returncode == 0 and "ok  local sandbox: graded a test program on the real clock" in done.stdout
    assert not (tmp_path / "ran").exists()


def test_a_sandbox_that_fails_a_correct_program_is_not_healthy(grade_after, tmp_path, no_docker):
    course = add_exercise(tmp_path / "course", "one")
    fault = "from grader.grading import health; health._TEST_EXERCISE['answer.py'] += b'import os; os.no_such_call'"
    done = grade_after(fault, "doctor", "--course", course, env=no_docker)
    assert done.returncode == 3 and "NO  local sandbox: A correct program failed" in done.stdout
