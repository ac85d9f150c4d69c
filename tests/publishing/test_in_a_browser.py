"""The book and the decks as a reader meets them, with no network beyond the site itself."""

import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from grader.course import Course
from tests.conftest import ROOT
from tests.leaks import files_under, leaks, letters, unseen_rows

pytestmark = pytest.mark.slow
NAMES = list(Course(ROOT).assignments)
PHONE, PROJECTOR = {"width": 375, "height": 700}, {"width": 1280, "height": 720}
SMALLEST_TEXT = 22  # pixels, on a slide that is 720 high

# What is wrong with the mathematics and the figures inside an element.
FAULTS = """element => {
    const prose = element.cloneNode(true);
    prose.querySelectorAll("pre, code, mjx-container, style").forEach(each => each.remove());
    const errors = element.querySelectorAll("[data-mjx-error], [data-mml-node=mtext][fill=red]");
    const images = [...element.querySelectorAll("img")];
    return [
        ...prose.textContent.match(/.{0,30}(\\$[^\\d]|\\\\[a-zA-Z([]).{0,30}/g) ?? [],
        ...[...errors].map(error => error.closest("mjx-container").textContent),
        ...images.filter(image => !image.naturalWidth).map(image => `broken: ${image.alt}`),
        ...images.filter(image => image.alt.split(" ").length < 4 || /^No desc/.test(image.alt))
            .map(image => `no alt text: ${image.src.slice(0, 60)}`),
    ];
}"""
MEASURE_SLIDES = """() => Reveal.getSlides().map(slide => {
    const {h, v} = Reveal.getIndices(slide);
    Reveal.slide(h, v, 99);
    const parts = [slide, ...slide.querySelectorAll("p, li, pre, table, img, mjx-container > svg")];
    const boxes = parts.map(part => part.getBoundingClientRect());
    const beyond = box => [-box.left, -box.top, box.right - innerWidth, box.bottom - innerHeight];
    const shown = [...slide.querySelectorAll(".jp-Cell")]
        .filter(cell => cell.offsetHeight && !cell.querySelector("h6"));
    return {
        slide: h + 1,
        overflow: Math.max(0, ...boxes.flatMap(beyond)),
        text: parseFloat(getComputedStyle(slide).fontSize),
        isEmpty: !shown.some(cell => cell.innerText.trim() || cell.querySelector("img")),
        showsFigureCode: shown.some(cell => cell.querySelector(".jp-OutputArea img")
            && cell.querySelector(".highlight")),
    };
})"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The packaged course's book and decks."""
    folder = tmp_path_factory.mktemp("published")
    for command in ("book", "slides"):
        done = subprocess.run(
            [sys.executable, "-m", "grader", command], cwd=folder, capture_output=True, text=True
        )
        assert (done.returncode, done.stderr) == (0, "")
    return folder


@pytest.fixture(scope="module")
def address(built):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=built)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def page(browser, address):
    """A page that fails the test on a script error, a missing file or a request to another site."""
    page, faults = browser.new_page(), []
    page.set_default_timeout(60_000)

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(address), refuse)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("response", lambda response: response.status == 404 and faults.append(response.url))
    yield page
    assert not [fault for fault in faults if not fault.endswith("favicon.ico")]


def test_nothing_that_is_published_holds_an_answer(built):
    files = list(files_under(built))
    assert any(name.startswith("notebooks/") for name, _ in files)  # the kit was opened too
    assert not leaks(files)
    text = letters("".join(data.decode(errors="replace") for _, data in files))
    assert not [rows for rows in unseen_rows() if rows in text]


def test_every_chapter_has_its_mathematics_and_alt_text_and_fits_a_phone(page, address):
    page.set_viewport_size(PHONE)
    faults, formulas = {}, 0
    for name in NAMES:
        page.goto(f"{address}/book/{name}.html")
        page.evaluate("async () => { await window.MathJax?.startup.promise }")
        formulas += page.locator("article mjx-container svg").count()
        found = page.locator("article").evaluate(FAULTS)
        if page.evaluate("document.documentElement.scrollWidth") > PHONE["width"]:
            found.append("the page scrolls sideways")
        if found:
            faults[name] = found
    assert formulas > 500 and not faults


def test_a_reader_searches_and_goes_from_a_chapter_to_its_slides(page, address):
    page.set_viewport_size(PHONE)
    page.goto(f"{address}/book/index.html")
    assert page.locator("article .toctree-l1").count() == len(NAMES)
    page.get_by_role("button", name="Search").locator("visible=true").first.click()
    search = page.locator("input[type=search]:visible").first
    search.fill("Mahalanobis")
    search.press("Enter")
    page.locator("ul.search a[href*='06_lda']").first.click()
    page.get_by_role("link", name="Slides for this chapter").click()
    page.locator(".reveal.ready").wait_for()
    assert "discriminant" in page.title()


def test_every_slide_fits_the_screen_and_can_be_read(page, address):
    page.set_viewport_size(PROJECTOR)
    faults = {}
    for name in NAMES:
        page.goto(f"{address}/slides/{name}.html")
        page.locator(".reveal.ready").wait_for()
        slides = page.evaluate(MEASURE_SLIDES)
        assert 15 <= len(slides) <= 30
        found = page.locator(".slides").evaluate(FAULTS) + [
            slide
            for slide in slides
            if slide["overflow"]
            or slide["text"] < SMALLEST_TEXT
            or slide["isEmpty"]
            or slide["showsFigureCode"]
        ]
        if found:
            faults[name] = found
    assert not faults
