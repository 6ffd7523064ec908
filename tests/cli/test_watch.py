import signal
import subprocess

from tests.answers import RIGHT, THREADS, TWO_WORKERS, write
from tests.conftest import GRADE


def test_each_save_is_graded_afresh(tmp_path, sandbox):
    answer = write(tmp_path / "cruncher.py", THREADS)
    command = [GRADE, "ex3", answer, "--watch", "--sandbox", sandbox]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as watching:

        def next_report():
            lines = []
            while not (line := watching.stdout.readline()).startswith("Watching"):
                assert line, lines
                lines.append(line)
            assert lines[0].startswith("Grading cruncher.py")
            return "".join(lines)

        assert " 0/10" in next_report()
        write(tmp_path / "draft", TWO_WORKERS).replace(answer)
        assert " 5/10" in next_report()
        answer.write_text(TWO_WORKERS.replace("(2)", "(4)"))  # the same size, and likely the same second
        assert "10/10" in next_report()
        write(tmp_path / "tools/pool.py", THREADS)
        answer.write_text("from tools.pool import crunch_all")
        assert "tools/pool.py" in next_report()
        write(tmp_path / "tools/pool.py", RIGHT)
        assert "10/10" in next_report()
        watching.send_signal(signal.SIGINT)
        assert watching.wait() == 0
