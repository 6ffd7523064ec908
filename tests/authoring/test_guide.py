"""docs/authors.md, followed as it is written."""

import re
import shutil

from tests.answers import ROOT, write


def test_the_guide_leads_to_a_verified_exercise(cli, tmp_path, sandbox):
    assert cli("new", "alerts", "--course", "my-course").returncode == 0
    shutil.rmtree(tmp_path / "my-course/solutions/alerts")
    guide = (ROOT / "docs/authors.md").read_text("utf-8")
    for name, text in re.findall(r"^`(\S+)`\n```\w+\n(.*?)^```", guide, re.MULTILINE | re.DOTALL):
        write(tmp_path / "my-course" / name, text)
    done = cli("verify", "--course", "my-course", "--sandbox", sandbox)
    assert done.returncode == 0 and f"1 right on 3 seeds and 2 wrong ({sandbox})" in done.stdout, done
