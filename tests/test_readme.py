import pytest

from tests.answers import ROOT, TWO_WORKERS, write


@pytest.mark.docker
def test_the_report_in_the_readme_is_a_real_one(cli, tmp_path):
    done = cli("ex3", write(tmp_path / "cruncher.py", TWO_WORKERS), "--sandbox", "docker", env={"COLUMNS": "80"})
    assert f"```\n{done.stdout}```" in (ROOT / "README.md").read_text(encoding="utf-8")
