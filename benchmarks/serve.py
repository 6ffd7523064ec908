"""`grade serve` as a student feels it, timed in Chromium."""

import shutil
import signal
import statistics
import subprocess
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from benchmarks.classroom import PLAIN
from benchmarks.timing import GRADE, time_once

if TYPE_CHECKING:
    from playwright.sync_api import Page

RUNS = 9
# From the key to the first frame that is drawn with the new verdict.
_START_TIMER = """() => { window.timed = new Promise((resolve) => {
    let began;
    addEventListener("keydown", (event) => { if (event.key === "Enter") began = event.timeStamp; }, true);
    new MutationObserver(() => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - began))))
        .observe(document.getElementById("verdict"), { childList: true });
}); }"""


@click.command()
@click.option("--sandbox", default="docker")
@click.pass_obj
def serve(scratch: Path, sandbox: str) -> None:
    """From the command to the page, and from Ctrl-Enter to the verdict."""
    from playwright.sync_api import sync_playwright

    time_once([GRADE, "init", scratch / "work"])
    time_once([GRADE, "ex3", PLAIN["ex3"], "--sandbox", sandbox])  # this builds the image
    answer, command = scratch / "work/ex3/cruncher.py", [GRADE, "serve", "--no-browser", "--sandbox", sandbox]
    reference = PLAIN["ex3"].read_text()
    sources = {"the stub": answer.read_text(), "a reference": reference}
    sources["a reference with 3,000 more lines"] = reference + "".join(f"# line {n}\n" for n in range(3000))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        began = time.perf_counter()
        with subprocess.Popen(command, cwd=answer.parent, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                assert server.stdout
                address = server.stdout.readline().decode().strip()
                _report("to its address", [time.perf_counter() - began])
                with page.expect_response("**/warm-up", timeout=120_000):
                    page.goto(address)
                    page.wait_for_selector("#checks button")
                    _report("to a page that is ready", [time.perf_counter() - began])
                for name, source in sources.items():
                    waits = [_time_grading(page, f"{source}# {run}\n") for run in range(RUNS)]
                    _report(f"from Ctrl-Enter to the verdict on ex3, {name}", waits)
            finally:
                server.send_signal(signal.SIGINT)


def _time_grading(page: "Page", source: str) -> float:
    time.sleep(0.5)
    page.evaluate("source => ace.edit('editor').setValue(source, -1)", source)
    page.evaluate(_START_TIMER)
    page.keyboard.press("Control+Enter")
    seconds = float(page.evaluate("timed")) / 1000
    if not page.locator("#verdict .score").count():
        raise SystemExit(page.locator("#details").inner_text())
    return seconds


def _report(subject: str, seconds: list[float]) -> None:
    remark = f"first {seconds[0]:.2f} s, slowest {max(seconds):.2f} s" if len(seconds) > 1 else ""
    print(f"| `grade serve`, {subject} | {statistics.median(seconds):.2f} s | | {remark} |", flush=True)
