STAR = {"home": ["a", "b", "c", "d", "e", "f"], **{name: [] for name in "abcdef"}}
CIRCLES = {"home": ["a", "b", "gone"], "a": ["c", "home"], "b": ["c", "b"], "c": ["a"]}


def crawl(submission, web, workload, links, limit):
    """`links` has the pages that each page links to. Every text holds a secret, so it has to be fetched."""
    web.page("/gone", "No such page", status=404)
    pages = {}
    for name, targets in links.items():
        urls = [web.url(f"/{target}") for target in targets]
        text = workload.secret(name) + "".join(f' <a href="{url}">' for url in urls)
        pages[web.page(f"/{name}", text, latency=1)] = text
    run = submission.call("crawl", web.url("/home"), limit, about=f"crawl(home, {limit}), with the links {links}")
    assert run.result == pages
    return run


def test_pages(submission, web, workload):
    assert crawl(submission, web, workload, CIRCLES, 3).repeats == 0


def test_fast(submission, web, workload):
    assert crawl(submission, web, workload, STAR, 3).elapsed < 3.5


def test_polite(submission, web, workload):
    def check(limit):
        assert crawl(submission, web, workload, STAR, limit).most_at_once <= limit

    submission.for_each([1, 3], check)
