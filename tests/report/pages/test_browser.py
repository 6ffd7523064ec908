import pytest
from msgspec.structs import replace

from grader.report.pages.feedback import Comment, feedback_page
from grader.report.pages.overview import overview_page
from tests.report.pages.chromium import chromium
from tests.report.pages.samples import EXERCISE, check, feedback_saying, overview_saying, section, student

CLASS = [student("Alpha", 9), student("Béta", 10, note="Sent by e-mail"), student("Gamma", None), student("Delta", 2.5)]
both_pages = pytest.mark.parametrize("saying", [feedback_saying, overview_saying])


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page, and fails the test if it logs an error, breaks its policy or asks for anything else."""
    complaints = []

    def open_page(html, **options):
        file = tmp_path / "page.html"
        file.write_text(html, encoding="utf-8")
        page = browser.new_page(offline=True, **options)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("request", lambda request: request.url.startswith(tmp_path.as_uri()) or complaints.append(request.url))
        page.goto(file.as_uri())
        return page

    open_page.complaints = complaints
    yield open_page
    for context in browser.contexts:
        context.close()
    assert complaints == []


def names(page):
    return [name.removeprefix("Student ") for name in page.locator("#students tbody th").all_text_contents()]


@both_pages
def test_markup_in_a_name_stays_text(visit, saying):
    text = "</title><img src=missing.png onerror=console.log(1)>"
    page = visit(saying(text))
    assert text in page.locator("bdi").first.inner_text()
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == (saying is overview_saying)


@both_pages
def test_the_policy_stops_a_script_that_got_in(visit, saying):
    page = visit(saying("plain").replace("<main>", "<main><script>document.title = 'ran'</script>"))
    assert page.title() != "ran"
    assert "Content Security Policy" in visit.complaints.pop()


@both_pages
def test_long_words_do_not_widen_a_phone_screen(visit, saying):
    page = visit(saying("W" * 120), viewport={"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320


@both_pages
def test_dark_follows_the_reader_but_is_never_printed(visit, saying):
    page = visit(saying("plain"))

    def ink(**media):
        page.emulate_media(**media)
        return page.evaluate("getComputedStyle(document.body).color")

    assert ink(color_scheme="light") == ink(color_scheme="dark", media="print") != ink(media="screen")


def test_a_mistake_links_to_its_line(visit):
    page = visit(feedback_saying("plain"))
    page.locator("#e2 .stack a").first.click()
    assert page.locator("#e2 .line:target code").inner_text() == "xplain"


def test_the_keyboard_sorts_by_number_with_blanks_last(visit):
    page = visit(overview_page([EXERCISE], CLASS, []))
    page.get_by_label("Search").focus()
    for _ in ["Name", "ID", "Status", "ex1", "Total"]:
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert names(page) == ["Delta", "Alpha", "Béta", "Gamma"]
    page.keyboard.press("Space")
    assert names(page) == ["Béta", "Alpha", "Delta", "Gamma"]
    assert page.locator("th[aria-sort=descending]").text_content() == "Total"


def test_search_takes_words_in_any_order_case_or_accent(visit):
    page = visit(overview_page([EXERCISE], CLASS, []))
    page.get_by_label("Search").fill("e-mail BETA")
    assert names(page) == ["Béta"]
    assert page.get_by_role("status").text_content() == "1 of 4 students"
    page.get_by_label("Search").fill("")
    assert len(names(page)) == 4


def test_a_large_class_is_searched_and_sorted_whole_but_shown_in_part(visit):
    page = visit(overview_page([EXERCISE], [student(n, n / 300) for n in range(3000)], []))
    page.get_by_role("button", name="Name").click()
    page.get_by_role("button", name="Name").click()
    assert names(page) == [str(n) for n in range(2999, 2899, -1)]
    page.get_by_label("Search").fill("id-123")
    assert names(page)[-1] == "123"


@pytest.mark.parametrize("how", ["button", "print", "no script"])
def test_every_student_can_be_shown(visit, how):
    html = overview_page([EXERCISE], [student(n) for n in range(120)], [])
    page = visit(html, java_script_enabled=how != "no script")
    if how == "button":
        page.get_by_role("button", name="Show all 120").press("Enter")
        assert page.locator("a:focus").text_content() == f"Student {names(page)[100]}"
    elif how == "print":
        page.pdf()
    assert len(names(page)) == 120


def test_a_staff_comment_leads_to_its_line_however_far_down_that_is(visit):
    comments = [Comment("Naming", -0.5, None, "Say what\nit counts.", "answer.py", 1500)]
    long = replace(section(check(), source=b"pass\n" * 1499 + b"n = 0\n" + b"pass\n" * 99), comments=comments)
    page = visit(feedback_page("Ann", [long]), viewport={"width": 360, "height": 640})
    page.get_by_role("link", name="answer.py:1500").click()
    assert page.locator(":target").inner_text().split("\n") == ["n = 0", "Staff: Naming -0.5", "Say what", "it counts."]
    assert 0 < page.locator(":target").bounding_box()["y"] < 640
