import re

import pytest

from tests.answers import ROOT, write


@pytest.mark.docker
def test_the_report_in_the_readme_is_a_real_one(cli, tmp_path):
    source = re.sub(
        r"^# expect.*\n|  # here", "", (ROOT / "solutions/ex12/wrong-makes-a-lock-on-first-use.py").read_text()
    )
    done = cli("ex12", write(tmp_path / "bank.py", source), "--sandbox", "docker", env={"COLUMNS": "100"})
    shown = re.search(r"```text\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    assert "│" in shown and shown in done.stdout
