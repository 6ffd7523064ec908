import re
import signal

import pytest
from playwright.sync_api import expect

from tests.answers import BUSY, ROOT, STUB, eventually, write
from tests.report.pages.chromium import chromium

expect.set_options(timeout=120_000)
MARKUP = "<img src=missing.png onerror=console.log(1)>"


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Opens a tab, and fails the test if it logs an error, breaks its policy or asks another server."""
    context, complaints = browser.new_context(viewport={"width": 1280, "height": 800}), []
    context.set_default_timeout(120_000)
    context.on("console", lambda message: "Failed to load" in message.text or complaints.append(message.text))
    context.on("weberror", lambda error: complaints.append(error.error))
    context.on("request", lambda request: "//127.0.0.1:" in request.url or complaints.append(request.url))
    context.on("response", lambda response: response.status == 404 and complaints.append(response.url))

    def open_tab(server, exercise=""):
        page = context.new_page()
        page.goto(f"{server.address}#{exercise}")
        page.wait_for_selector("#checks button")
        return page

    yield open_tab
    context.close()
    assert complaints == []


def code(page):
    return page.evaluate("ace.edit('editor').getValue()")


def shows(page, text):
    eventually(lambda: code(page) == text)


def paste_over(page, text):
    page.locator("#editor textarea").focus()
    page.keyboard.press("Control+a")
    page.evaluate("text => ace.edit('editor').onPaste(text)", text)


def type_at_end(page, text):
    page.locator("#editor textarea").focus()
    page.keyboard.press("Control+End")
    page.keyboard.type(text)


def cursor_line(page):
    return page.evaluate("(editor => editor.session.getLine(editor.getCursorPosition().row))(ace.edit('editor'))")


def gutter(page, name):
    return page.locator(f".ace_gutter-cell.{name}")


def test_from_the_stub_of_ex1_to_full_marks(serve, visit):
    server = serve()
    page = visit(server)
    expect(page.locator("#lesson h1")).to_contain_text("ex1")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#verdict .score")).to_have_text("0/10")
    lines = code(page).splitlines()
    line = next(number for number, text in enumerate(lines, 1) if "urlopen(" in text)
    expect(gutter(page, "blamed")).to_have_text(str(line))

    bars = page.locator("#timelines rect[role=button]")
    bars.first.focus()
    page.keyboard.press("ArrowRight")
    width = bars.nth(1).bounding_box()["width"]
    page.keyboard.press("+")
    expect(page.locator(".zoom")).to_contain_text("2")
    expect(bars.nth(1)).to_be_focused()
    assert bars.nth(1).bounding_box()["width"] == pytest.approx(2 * width, rel=0.1)
    page.keyboard.press("Enter")
    assert cursor_line(page) == lines[line - 1]
    page.keyboard.press("Control+Home")
    page.keyboard.press("Enter")
    expect(gutter(page, "blamed")).to_have_text(str(line + 1))
    expect(page.locator("#stale")).to_be_visible()

    page.get_by_role("tab", name="Hints").click()
    page.get_by_role("button", name="Show hint 1").click()
    expect(page.locator("#hints .hint")).to_have_count(1)

    page.get_by_role("button", name="New file").click()
    page.keyboard.type("helper\n")
    expect(page.get_by_role("tab", name="helper.py")).to_have_attribute("aria-selected", "true")
    paste_over(page, (ROOT / "solutions/ex1/right-thread-pool.py").read_text())
    page.get_by_role("tab", name="fetcher.py").click()
    paste_over(page, "import helper\n")
    page.keyboard.type(f"def fetch_all(urls):\nprint({MARKUP!r})\nreturn helper.fetch_all(urls)")  # it indents
    page.keyboard.press("Control+Enter")
    expect(page.locator("#verdict")).to_contain_text("Full marks")
    expect(page.locator("#timelines figcaption")).to_have_text([re.compile("Before"), re.compile("Now")])
    expect(page.locator("#printed")).to_contain_text(MARKUP)
    expect(page.locator("#go-ex1")).to_contain_text("✓ 10/10")
    assert page.locator("img").count() == gutter(page, "blamed").count() == 0
    assert page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]") == [1280, 800]

    page.get_by_role("button", name="Take the quiz").click()
    page.locator(".choice.right summary").first.press("Enter")
    expect(page.locator(".choice[open]")).to_contain_text("Right.")


def test_from_a_racy_ex12_through_its_story_to_a_fix_by_keyboard(serve, visit):
    server = serve()
    page = visit(server, "ex12")
    page.keyboard.press("Control+Enter")
    frame = page.locator(".frame:visible")
    expect(frame).to_contain_text("Step 1 of 4")
    for _ in range(5):
        page.keyboard.press("F6")
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    expect(frame.locator(".tag")).to_have_text(["holds lock 1", "holds lock 2"])
    expect(frame.locator(".effect")).to_have_text(["waits for lock 2", "waits for lock 1"])

    page.keyboard.press("Shift+F6")
    page.keyboard.press("Home")
    expect(page.locator("#details h2")).to_contain_text("✓")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#details h2")).to_contain_text("Lost update")
    page.keyboard.press("F6")
    first = frame.locator(".values").inner_text()
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    expect(frame.locator(".now")).to_contain_text("out of date")
    expect(frame.locator(".values")).to_contain_text("write(")
    expect(gutter(page, "at-0")).to_have_text(frame.locator(".now").get_attribute("data-line"))
    for _ in range(3):
        page.keyboard.press("ArrowLeft")
    assert frame.locator(".values").inner_text() == first

    paste_over(page, (ROOT / "solutions/ex12/right-ordered-locks.py").read_text())
    page.keyboard.press("Control+Enter")
    expect(page.locator("#verdict")).to_contain_text("Full marks")
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    assert not page.evaluate("document.activeElement.closest('#editor')")


def test_two_tabs_and_another_editor_lose_nothing(serve, visit):
    server = serve()
    answer = server.work / "ex3/cruncher.py"
    one, two = visit(server, "ex3"), visit(server, "ex3")
    type_at_end(one, "one = 1")
    shows(two, STUB + "one = 1")
    write(answer, "other = 1\n")
    shows(one, "other = 1\n")
    expect(one.locator("#notices")).to_contain_text(".earlier/cruncher.1.bak")

    two.route("**/state?*", lambda route: route.abort())  # so that it learns of a change only when it saves
    for choice, mine, theirs in [("Use mine", "a = 1", "b = 1"), ("Use the one on disk", "c = 1", "d = 1")]:
        two.wait_for_selector("text=has stopped")
        write(answer, theirs)
        paste_over(two, mine)
        two.keyboard.press("Control+Enter")
        expect(two.locator("#activity")).to_contain_text("Not graded")
        assert answer.read_text() == theirs
        two.get_by_role("button", name=choice).click()
        expect(two.locator("#saved")).to_have_text("Saved")
        assert code(two) == answer.read_text() == (mine if choice == "Use mine" else theirs)
    kept = {path.read_text() for path in answer.parent.glob(".earlier/*")}
    assert kept == {STUB + "one = 1", "a = 1", "b = 1", "c = 1"}


def test_a_reload_a_cancel_and_a_stopped_server_lose_nothing(serve, visit):
    server = serve()
    answer = server.work / "ex3/cruncher.py"
    page = visit(server, "ex3")
    page.route("**/save", lambda route: None, times=1)  # the reload comes before the server has the text
    with page.expect_request("**/save"):
        paste_over(page, BUSY)
    page.reload()
    page.wait_for_selector("#checks button")
    shows(page, BUSY)

    page.keyboard.press("Control+Enter")
    eventually(lambda: server.get("ex3/state")["grading"])
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#activity")).to_have_text("Cancelled.")

    server.stop(signal.SIGKILL)
    type_at_end(page, "offline = 1")
    expect(page.locator("#saved")).to_contain_text("Not saved")
    expect(page.locator("#notices")).to_contain_text("has stopped")
    page.close()
    server.start()
    page = visit(server, "ex1")
    assert answer.read_text() == BUSY + "offline = 1"

    page.locator("#go-ex3").click()
    shows(page, BUSY + "offline = 1")
    page.get_by_role("button", name="Reset").click()
    page.get_by_role("button", name="Restore the stub").click()
    shows(page, STUB)
    assert [path.read_text() for path in answer.parent.glob(".earlier/*")] == [BUSY + "offline = 1"]
