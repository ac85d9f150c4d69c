"""Markdown with mathematics, as HTML that is safe to show whoever wrote it.

Formulas become MathML, which browsers draw themselves: no script and no network are needed.
"""

import base64
import html
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any
from urllib.parse import unquote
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

# A browser runs no script and loads nothing for an SVG that is the source of an <img>.
PICTURE = re.compile(r"data:image/(?:png|jpeg|gif|webp|bmp|svg\+xml);base64,[\w+/=]*")
IMG = re.compile(r"""<img\b(?:"[^"]*+"|'[^']*+'|[^<>"'])*+>""", re.I)
ATTRIBUTE = re.compile(r"""\s(src|alt|width)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.I)
SVG = re.compile(r"<svg\b(?:(?!<svg\b).)*?</svg>", re.I | re.S)
EMBEDDED = re.compile(r"<(?:iframe|embed|object|video|audio|canvas|svg)\b[^<>]*>", re.I)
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
    "accent accentunder alttext columnalign columnspacing display displaystyle fence form "  # noqa: SIM905
    "largeop linethickness lspace mathvariant maxsize minsize movablelimits notation rspace "
    "scriptlevel stretchy width".split()
)


# Gives the data: URI of the picture at an address such as "scan.png", or None.
FindPicture = Callable[[str], str | None]


def render(text: str, find_picture: FindPicture | None = None) -> Markup:
    """Markdown as safe HTML. A picture that cannot be shown leaves a notice in its place."""
    text = printable("\n".join(text.splitlines()))
    text = _outside_code(text, lambda prose: SVG.sub(_svg_as_img, prose))
    if len(PICTURE.sub("", text)) > MAX_TEXT:
        pictures = "".join(f'<img src="{uri}" alt="A picture">' for uri in PICTURE.findall(text))
        as_typed = html.escape(PICTURE.sub("(shown below)", text))
        return Markup(f'<div class="prose"><pre>{as_typed}</pre>{pictures}</div>')
    text = DISPLAYED.sub(lambda formula: SIGNED_LINE.sub(" ", formula[0]), text)
    # The parser takes seconds over a photograph, so it is given a short stand-in for each.
    pictures_by_stand_in: dict[str, str] = {}

    def set_aside(picture: re.Match[str]) -> str:
        stand_in = f"data:image/png;base64,{len(pictures_by_stand_in)}"
        pictures_by_stand_in[stand_in] = picture[0]
        return stand_in

    page = sanitise(_MARKDOWN.render(PICTURE.sub(set_aside, text)), find_picture)
    return Markup(PICTURE.sub(lambda uri: pictures_by_stand_in.pop(uri[0], uri[0]), page))


def sanitise(page: str, find_picture: FindPicture | None = None) -> Markup:
    """Anybody's HTML, such as a saved table, with nothing left that runs, loads or restyles."""
    page = SVG.sub(_svg_as_img, printable(page))
    page = IMG.sub(lambda tag: _picture_or_notice(tag[0], find_picture), page)
    page = EMBEDDED.sub("<mark>Something embedded here cannot be shown.</mark>", page)
    return Markup(f'<div class="prose">{_SANITISER.clean(page)}</div>')


def _outside_code(text: str, change: Callable[[str], str]) -> str:
    parts = re.split(r"(`+[^`]*`+)", text)
    return "".join(part if part.startswith("`") else change(part) for part in parts)


def _svg_as_img(svg: re.Match[str]) -> str:
    drawing = svg[0]
    if "xmlns=" not in drawing.partition(">")[0]:  # optional in a page, but not in a file
        drawing = f'<svg xmlns="http://www.w3.org/2000/svg"{drawing[4:]}'
    return f'<img src="data:image/svg+xml;base64,{base64.b64encode(drawing.encode()).decode()}">'


def _picture_or_notice(tag: str, find_picture: FindPicture | None) -> str:
    found = {name.lower(): html.unescape("".join(rest)) for name, *rest in ATTRIBUTE.findall(tag)}
    address = found.get("src", "")
    source = address if PICTURE.match(address) else find_picture and find_picture(address)
    if not source:
        name = "embedded data" if address.startswith("data:") else unquote(address)[:200]
        return f"<mark>A picture cannot be shown here: {html.escape(name or 'no address')}</mark>"
    # A browser shows the alternative text if the picture's data is damaged.
    shown = {"src": source, "alt": found.get("alt") or "A picture", "width": found.get("width")}
    attributes = (f'{name}="{html.escape(value)}"' for name, value in shown.items() if value)
    return f"<img {' '.join(attributes)}>"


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
        math.set("alttext", latex)  # for whatever cannot draw MathML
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


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Leave every address to the sanitiser. The parser's own rule would refuse SVG."""
        return True


_MARKDOWN = (
    _Markdown("commonmark")
    .enable(["table", "strikethrough"])
    .use(dollarmath_plugin, allow_labels=False, double_inline=True, renderer=_dollars)
    .use(amsmath_plugin, renderer=lambda latex: _formula(latex, True))
)
_SANITISER = nh3.Cleaner(
    tags=(nh3.ALLOWED_TAGS - {"area", "map", "nav", "header", "footer"}) | MATHML_TAGS,
    attributes={"a": {"href"}, "img": {"src", "alt", "width"}, "ol": {"start"}}
    | dict.fromkeys(("td", "th"), {"colspan", "rowspan"})
    | dict.fromkeys(MATHML_TAGS, MATHML_ATTRIBUTES),
    attribute_filter=_safe_address,
    url_schemes={"http", "https", "mailto", "data"},
)
