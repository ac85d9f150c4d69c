from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.reports.markup import MAX_TEXT, render

PIXEL = (
    "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"
    "+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
ACTIVE = [
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    "[link](javascript:alert(1))",
    '<a href="data:text/html,x">link</a>',
    '<a href="/staff">link</a>',
    "![tracker](https://example.org/pixel.png)",
    '<img src="data:image/svg+xml;base64,AAAA">',
    "<iframe srcdoc=x></iframe>",
    '<form action="/staff"><button>Save</button></form>',
    '<p style="position:fixed" id="marks" class="notice">over the page</p>',
    "<style>*{display:none}</style>",
    r"$\href{javascript:alert(1)}{x}$",
    r"$\text{<img src=x onerror=alert(1)>}$",
    r"$\style{position:fixed}{x}$",
    "</div></main><svg onload=alert(1)>",
]


def assert_inert(page):
    class Inspector(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag not in {"script", "style", "iframe", "form", "button", "svg", "object"}
            for name, value in attributes:
                assert not name.startswith("on") and name not in {"style", "id"}
                assert name != "class" or value == "prose"
                assert name != "href" or value.startswith(("http", "mailto:"))
                assert name != "src" or value.startswith(("data:image/png", "data:image/svg"))

    Inspector().feed(page)
    assert page.count("<div") == page.count("</div>")


@pytest.mark.parametrize("text", ACTIVE)
def test_nothing_that_a_student_writes_runs_or_loads(text):
    assert_inert(render(text))


PIECES = [*ACTIVE, "$", "$$", "\n\n", "{", "}", "&", "\\", "^", r"\frac", r"\hat", "<math>"]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, r"\begin{aligned}", r"\end{aligned}", "\ud800"])))
def test_any_mixture_of_markup_renders_and_stays_inert(pieces):
    page = render("".join(pieces))
    page.encode()
    assert_inert(page)


@pytest.mark.parametrize(
    "text",
    [
        "$$\n\\begin{aligned} a &= b \\\\\n &= c \\end{aligned}\n$$",
        "So\n$$\n\\begin{aligned} a &= b \\\\\n &= c \\end{aligned}\n$$\nas claimed.",
        "So\n$$\n\\begin{aligned} a &= b \\\\ &= c\n- d\n+ e\\end{aligned}\n$$\nas claimed.",
        "\\begin{align*} a &= b \\\\\r\n &= c \\end{align*}",
    ],
)
def test_an_aligned_derivation_becomes_a_table_with_a_row_for_each_line(text):
    page = render(text)
    assert page.count("<mtr>") == 2
    assert "&" not in page.striptags()


def test_comparisons_in_a_formula_survive():
    assert "&lt;b&gt;" in render(r"$\text{if <b> then } a<b$")
    assert "<mo>&lt;</mo>" in render("$a<b$")


@pytest.mark.parametrize("latex", [r"\frac{", r"\def\a{\a\a}\a"])
def test_a_formula_that_cannot_be_drawn_is_shown_as_typed(latex):
    assert f"<code>{latex}</code>" in render(f"${latex}$")


def test_an_embedded_picture_is_kept_however_large():
    picture = PIXEL[:-2] + "A" * MAX_TEXT
    assert f'<img src="{picture}"' in render(f"![my working]({picture})")
    assert f'<img src="{PIXEL}"' in render(f'<img src="{PIXEL}">')


def test_an_enormous_answer_is_shown_whole_as_plain_text():
    assert render("<b>" * MAX_TEXT).count("&lt;b&gt;") == MAX_TEXT
