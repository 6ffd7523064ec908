import json

from tests.answers import write

MANIFEST = "title: Counting\nfile: count.py\nentry: count\nchecks: [{id: two, title: Two, points: 1, aim: true}]\n"
RACY = """\
import threading

def count():
    total = [0]
    def add():
        total[0] += 1
    threads = [threading.Thread(target=add) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return total[0]
"""


def test_a_replay_says_whether_the_failing_schedule_is_the_same(batch, cli, out, tmp_path):
    suite = "def test_two(submission):\n    assert submission.call('count').result == 2\n"
    for name, text in {"exercise.yaml": MANIFEST, "count.py": "", "lesson.md": "", "test_hidden.py": suite}.items():
        write(tmp_path / "course/exercises/count" / name, text)
    write(tmp_path / "class/ann/count.py", RACY)
    batch(tmp_path / "class", "--course", tmp_path / "course")
    path = out / "results/ann.json"
    checks = json.loads(path.read_text())["exercises"]["count"]["verdict"]["result"]["checks"]
    raced = {
        check["id"]: check["search"]["failing_schedule"] for check in checks if check["search"]["failing_schedule"]
    }
    done = cli("replay", path, "--sandbox=local")
    assert f"The failing schedule is the same for {', '.join(raced)}." in done.stderr and "differ" not in done.stderr
    check, digest = next(iter(raced.items()))
    write(path, path.read_text().replace(digest, "another", 1))
    (replayed,) = json.loads(cli("replay", path, "--sandbox=local", "--json").stdout)
    assert replayed["agrees"] and replayed["differences"] == [f"the failing schedule of {check} is another one"]
