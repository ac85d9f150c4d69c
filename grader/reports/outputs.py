"""A cell's saved outputs as safe HTML: figures, tables, printed text and errors."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from markupsafe import Markup

from grader.inspection.outputs import data_of, outputs_of
from grader.intake.notebook import SavedCell, picture_in, text_in
from grader.reports.markup import FindPicture, render, sanitise
from grader.text import count, printable

MAX_OUTPUTS = 50  # of one cell
MAX_LINES = 60  # of printed text, shared between its start and its end
MAX_LINE = 1_000  # characters
MAX_TABLE = 300_000  # characters of HTML

_COLOUR_CODE = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
_NEEDS_JUPYTER = re.compile(r"javascript|widget|plotly|vega|bokeh|pdf")


def saved_outputs(cell: SavedCell, find_picture: FindPicture | None = None) -> Markup:
    """Everything that Jupyter showed below a code cell, with long text shortened."""
    outputs = list(_joining_prints(outputs_of(cell)))
    shown = [_output(output, find_picture) for output in outputs[:MAX_OUTPUTS]]
    if len(outputs) > MAX_OUTPUTS:
        shown.append(notice(f"Not shown: {count(len(outputs) - MAX_OUTPUTS, 'more output')}."))
    return Markup("").join(shown)


def saved_figures(cell: SavedCell) -> Markup:
    """Only the figures among a code cell's outputs."""
    pictures = [uri for output in outputs_of(cell) if (uri := picture_in(data_of(output)))]
    return Markup("").join(map(figure, pictures[:MAX_OUTPUTS]))


def figure(uri: str, caption: str = "") -> Markup:
    """A picture, given as a data: URI."""
    below = Markup("<figcaption>{}</figcaption>").format(printable(caption)) if caption else ""
    return Markup('<figure><img src="{}" alt="A figure">{}</figure>').format(uri, below)


def notice(text: str) -> Markup:
    """A remark of the grader's, set apart from what the student wrote."""
    return Markup('<p class="work-notice">{}</p>').format(printable(text))


def _joining_prints(outputs: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for is_printed, run in groupby(outputs, lambda output: output.get("output_type") == "stream"):
        if is_printed:
            yield {"text": "".join(text_in(output.get("text")) for output in run)}
        else:
            yield from run


def _output(output: dict[str, Any], find_picture: FindPicture | None) -> Markup:
    if "ename" in output:
        return _printed(f"{text_in(output['ename'])}: {text_in(output.get('evalue'))}", "raised")
    data = data_of(output)
    if uri := picture_in(data):
        return figure(uri)
    page = text_in(data.get("text/html"))
    if page and len(page) <= MAX_TABLE and "<script" not in page:
        return sanitise(page, find_picture)
    if markdown := text_in(data.get("text/markdown")) or text_in(data.get("text/latex")):
        return render(markdown, find_picture)
    # Colab adds scripts to its tables, which read well enough without them.
    if "<table" in page and len(page) <= MAX_TABLE:
        return sanitise(page.rpartition("</table>")[0] + "</table>", find_picture)
    text = _printed(text_in(data.get("text/plain")), "printed")
    if page or any(_NEEDS_JUPYTER.search(mime) for mime in data):
        return text + notice("This output is interactive or very large. Open the file to see it.")
    return text


def _printed(text: str, style: str) -> Markup:
    lines = text.rstrip().split("\n")
    if len(lines) > MAX_LINES:
        half = MAX_LINES // 2
        lines[half:-half] = [f"[{count(len(lines) - MAX_LINES, 'line')} left out]"]
    # A progress bar rewrites its line after each carriage return.
    lines = [_COLOUR_CODE.sub("", line).rstrip("\r").rpartition("\r")[2] for line in lines]
    text = "\n".join(line[:MAX_LINE] + "…" * (len(line) > MAX_LINE) for line in lines)
    return Markup('<pre class="{}">{}</pre>').format(style, printable(text)) if text else Markup()
