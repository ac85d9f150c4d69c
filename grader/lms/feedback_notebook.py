"""Wrap a feedback page in a notebook, for an LMS that names a returned file `.ipynb`."""

import json
import re
from html import escape
from html.parser import HTMLParser

# Jupyter removes style sheets from a notebook that it does not trust, but keeps these.
STYLES = {
    "message": "white-space: pre-wrap",
    "card": "border-top: 1px solid #999; margin-top: 1em",
    "notice": "border-left: 3px solid #999; padding-left: 0.5em",
}
VOID = {"br", "hr", "img", "input", "link", "meta", "wbr"}


def as_notebook(page: bytes) -> bytes:
    """A valid notebook whose one Markdown cell shows the page's body. It holds no code."""
    body = _OneLine()
    body.feed(page.decode("utf-8"))
    body.close()
    source = f"<div>{''.join(body.pieces)}</div>"
    cell = {"cell_type": "markdown", "metadata": {"editable": False}, "source": source}
    # Without a kernel's name, JupyterLab asks which to start before it shows anything.
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": [cell], "metadata": {"kernelspec": kernel}}
    return json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 4}, indent=1).encode()


class _OneLine(HTMLParser):
    """Writes a page's body again as one line, inside which Markdown interprets nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.skipping = ""  # the tag whose content is being left out

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        if self.skipping or tag in ("html", "body", "main"):
            return
        if tag in ("head", "style", "script"):
            self.skipping = tag
        elif tag == "math" and "alttext" in attributes:
            # Jupyter removes MathML, so the formula goes back to the LaTeX that it was made from.
            self.skipping = tag
            self.pieces.append(f"&#36;{_entities(attributes['alttext'])}&#36;")
        else:
            classes = attributes.get("class", "").split()
            if styles := [STYLES[name] for name in classes if name in STYLES]:
                attributes["style"] = "; ".join(styles)
            written = "".join(f' {name}="{_entities(text)}"' for name, text in attributes.items())
            self.pieces.append(f"<{tag}{written}>")

    def handle_endtag(self, tag: str) -> None:
        if tag == self.skipping:
            self.skipping = ""
        elif not self.skipping and tag not in ("html", "body", "main", *VOID):
            self.pieces.append(f"</{tag}>")

    def handle_data(self, data: str) -> None:
        if not self.skipping:
            # MathJax takes no dollar sign or backslash for a formula's if it is alone in a tag.
            self.pieces.append(re.sub("&#(36|92);", r"<span>\g<0></span>", _entities(data)))


def _entities(text: str) -> str:
    """Escape for HTML, and hide what Jupyter looks for before it reads Markdown."""
    return re.sub(r"[$\\@`~\r\n]", lambda found: f"&#{ord(found[0])};", escape(text))
