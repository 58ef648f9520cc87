"""The built website, read from disk in Chromium. `make test-site` builds it first."""

import pytest

from tools import chapters
from tools.browser import chromium, open_tab, why_unavailable
from tools.site import links

SITE = chapters.ROOT / "site"
PHONE, DESKTOP = 390, 1300


@pytest.fixture(scope="module")
def browser():
    if reason := why_unavailable():
        pytest.skip(reason)
    with chromium() as running:
        yield running


@pytest.fixture
def tab(browser, request):
    with open_tab(browser, width=getattr(request, "param", DESKTOP)) as opened:
        yield opened
        assert (opened.errors, opened.outside) == ([], [])


def visit(tab, path):
    tab.page.goto((SITE / path).as_uri())
    tab.page.evaluate("window.MathJax?.startup?.promise")
    return tab.page


@pytest.mark.parametrize("tab", [PHONE, DESKTOP], indirect=True)
@pytest.mark.parametrize("edition", ["", "ja/"])
def test_every_page_fits_and_shows_its_pictures_and_maths(tab, edition):
    for name in ["index", "docs/api", *chapters.names()]:
        page = visit(tab, f"{edition}{name}.html")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name
        assert page.evaluate("[...document.images].every(image => image.naturalWidth)"), name
        assert page.locator(".math:not(:has(svg)), [data-mjx-error]").count() == 0, name
        prose = page.evaluate(
            """() => {
                const article = document.querySelector("article").cloneNode(true);
                article.querySelectorAll("pre, code, .cell, .math").forEach(n => n.remove());
                return article.textContent;
            }"""
        )
        assert "**" not in prose and "$" not in prose, f"{name} shows raw Markdown"


@pytest.mark.parametrize("tab", [PHONE, DESKTOP], indirect=True)
def test_replay_help_download_and_language_switch(tab):
    page = visit(tab, "06_accumulation.html")
    replay = page.locator(".mg-replay").first
    before = replay.inner_text()
    replay.get_by_role("button", name="Previous").click(force=True)
    replay.get_by_role("button", name="Next").click(force=True)
    replay.get_by_role("button", name="Next").click(force=True)
    assert replay.inner_text() != before

    solution = page.locator("details.help", has_text="Solution").first
    assert ".check(" not in solution.inner_text()
    solution.locator("summary").click()
    assert ".check(" in solution.inner_text()

    page.get_by_role("link", name="日本語").click()
    assert page.url.endswith("/ja/06_accumulation.html")
    download = SITE / "ja" / page.locator(".edition a[download]").get_attribute("href")
    assert download.read_bytes() == chapters.notebook_path("06_accumulation", "ja").read_bytes()
    page.get_by_role("link", name="English").click()
    assert page.url == (SITE / "06_accumulation.html").as_uri()


@pytest.mark.parametrize("tab", [PHONE], indirect=True)
def test_the_menu_opens_on_a_phone(tab):
    page = visit(tab, "01_slopes.html")
    page.locator(".primary-toggle:visible").click()
    page.locator(".bd-sidenav:visible a", has_text="Tensors").click(timeout=20_000)
    assert page.url.endswith("/14_tensors.html")


@pytest.mark.parametrize(("edition", "word"), [("", "topological"), ("ja/", "トポロジカル")])
def test_search_finds_the_chapter(tab, edition, word):
    tab.page.goto(f"{(SITE / edition / 'search.html').as_uri()}?q={word}")
    tab.page.locator("#search-results a[href*='05_topological_order']").first.wait_for()


def test_the_link_check_can_fail(tmp_path):
    (tmp_path / "a.html").write_text(
        '<p id="here"><a href="#here"></a><a href="https://example.org"></a>'
        '<a href="b.html"></a><a href="a.html#gone"></a><img src="https://example.org/x.png">'
    )
    assert [fault.split()[-1] for fault in links.faults(tmp_path)] == [
        "b.html",
        "a.html#gone",
        "https://example.org/x.png",
    ]
