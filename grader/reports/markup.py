"""Markdown with mathematics, as HTML that is safe to show whoever wrote it.

Formulas become MathML, which browsers draw themselves: no script and no network are needed.
"""

import html
import re
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element, tostring

import nh3
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from grader.text import printable

# Anything longer is shown as it was typed, so that no answer can stall a page.
MAX_TEXT = 50_000  # characters, not counting pictures
MAX_FORMULA = 5_000

PICTURE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,[\w+/=]*")
LINK = re.compile(r"https?://|mailto:")
MACRO = re.compile(r"\\(?:def|newcommand|newenvironment)(?![a-zA-Z])")  # can expand without end
# Jupyter finds formulas before Markdown: in one, a line that starts with a sign is no list item.
DISPLAYED = re.compile(r"\$\$[^$]+\$\$")
SIGNED_LINE = re.compile(r"\n *(?=[-+*=\n])")
# latex2mathml lays out only `align` and the matrices as tables.
ALIGNED = re.compile(r"\\(begin|end)\s*\{(?:aligned|eqnarray\*?|flalign\*?)\}")
GATHERED = re.compile(r"\\(begin|end)\s*\{(?:gathered|gather\*?|multline\*?)\}")

MATHML_TAGS = set(
    "math menclose merror mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot "  # noqa: SIM905
    "mrow mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover".split()
)
MATHML_ATTRIBUTES = set(
    "accent accentunder columnalign columnspacing display displaystyle fence form largeop "  # noqa: SIM905
    "linethickness lspace mathvariant maxsize minsize movablelimits notation rspace scriptlevel "
    "stretchy width".split()
)


def render(text: str) -> Markup:
    text = printable("\n".join(text.splitlines()))
    if len(PICTURE.sub("", text)) > MAX_TEXT:
        return Markup('<div class="prose"><pre>{}</pre></div>').format(text)
    text = DISPLAYED.sub(lambda formula: SIGNED_LINE.sub(" ", formula[0]), text)
    return Markup(f'<div class="prose">{_SANITISER.clean(_MARKDOWN.render(text))}</div>')


@lru_cache(maxsize=4096)  # a class writes the same few symbols many times
def _formula(latex: str, display: bool) -> str:
    as_typed = f"<code>{html.escape(latex)}</code>"
    if len(latex) > MAX_FORMULA or MACRO.search(latex):
        return as_typed
    latex = GATHERED.sub(r"\\\1{matrix}", ALIGNED.sub(r"\\\1{align*}", latex))
    if display and r"\\" in latex and r"\begin" not in latex:
        latex = rf"\begin{{matrix}}{latex}\end{{matrix}}"  # bare line breaks, as Jupyter allows
    try:
        math = convert_to_element(latex, display="block" if display else "inline")
        _tidy(math)
        return tostring(math, encoding="unicode", short_empty_elements=False)
    except Exception:  # the converter's errors share no base class
        return as_typed


def _tidy(math: Element) -> None:
    """Make the converter's tree look in a browser as the formula does in TeX."""
    for node in math.iter():
        # The converter writes symbols as entities; its own serialiser would leave `<` unescaped.
        node.text = html.unescape(node.text or "").replace(r"\arg", "arg")
        if node.tag in ("mi", "mo") and len(node.text) > 1 and node.text.isalpha():
            node.tag = "mo"  # so that "log x" does not read "logx"
            node.attrib |= {"lspace": "0.1em", "rspace": "0.15em"}
        elif node.text in ("/", "|", "\N{DOUBLE VERTICAL LINE}"):
            node.attrib |= {"lspace": "0.05em", "rspace": "0.05em"}
        elif node.tag == "mi" and "Α" <= node.text <= "Ω":
            node.attrib.setdefault("mathvariant", "normal")  # TeX sets Greek capitals upright
        elif node.tag == "mover" and node[-1].text == "&#x0005E;":
            node[-1].text = "\N{MODIFIER LETTER CIRCUMFLEX ACCENT}"  # a caret is too large a hat
        elif node.tag in ("msub", "msup", "msubsup") and node[-1].text == "&#x022A4;":
            node[-1].tag = "mi"  # the transpose is no operator, and needs no space around it
            node[-1].set("mathvariant", "normal")


def _safe_address(tag: str, attribute: str, value: str) -> str | None:
    """Pictures must be embedded: a remote one would tell its owner who is reading."""
    pattern = {"src": PICTURE, "href": LINK}.get(attribute)
    return value if pattern is None or pattern.match(value) else None


def _dollars(latex: str, options: dict[str, Any]) -> str:
    return _formula(latex, options["display_mode"])


_MARKDOWN = (
    MarkdownIt("commonmark")
    .enable(["table", "strikethrough"])
    .use(dollarmath_plugin, allow_labels=False, double_inline=True, renderer=_dollars)
    .use(amsmath_plugin, renderer=lambda latex: _formula(latex, True))
)
_SANITISER = nh3.Cleaner(
    tags=(nh3.ALLOWED_TAGS - {"area", "map", "nav", "header", "footer"}) | MATHML_TAGS,
    attributes={"a": {"href"}, "img": {"src", "alt", "width"}, "ol": {"start"}}
    | dict.fromkeys(MATHML_TAGS, MATHML_ATTRIBUTES),
    attribute_filter=_safe_address,
    url_schemes={"http", "https", "mailto", "data"},
)
