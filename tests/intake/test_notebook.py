import json

import nbformat
import pytest

from grader.intake import limits
from grader.intake.notebook import Unreadable, read_cells
from grader.records import Cell
from tests.intake.samples import notebook, zipped

CODE = "def f(x):\n    return 'é'"
CELLS = [Cell("markdown", "## Title"), Cell("code", CODE)]
SAVED = nbformat.v4.new_notebook(
    cells=[nbformat.v4.new_markdown_cell("## Title"), nbformat.v4.new_code_cell(CODE)]
)
TEXT = nbformat.writes(SAVED)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_notebook_reads_the_same_however_it_was_saved(encoding, newline):
    text = TEXT.replace("\n", newline).replace("\\n", json.dumps(newline)[1:-1])
    assert read_cells(text.encode(encoding)) == CELLS


def test_nbformat_3_reads_like_nbformat_4():
    old = nbformat.writes(nbformat.convert(nbformat.reads(TEXT, 4), 3), version=3)
    assert '"heading"' in old and read_cells(old.encode()) == CELLS


def test_what_a_schema_would_reject_still_holds_its_answers():
    cell = {"cell_type": "code", "source": "x = '\ud83d'", "id": 7, "outputs": [float("nan")]}
    data = json.dumps({"cells": [cell, {"source": None}], "metadata": {"colab": {}}}).encode()
    assert read_cells(data) == [Cell("code", "x = '\ufffd'"), Cell("code", "")]


@pytest.mark.parametrize("link", ["scan (1).png", "scan%20(1).png"])
def test_a_pasted_photograph_is_inlined(link):
    cell = {
        "cell_type": "markdown",
        "source": [f"![mine](attachment:{link}) ![](attachment:x.svg)"],
        "attachments": {
            "scan (1).png": {"image/png": ["QUJD\n", "REVG"]},
            "x.svg": {"image/svg+xml": "<svg/>"},
        },
    }
    [read] = read_cells(notebook(cells=[cell]))
    svg = "data:image/svg+xml;base64,PHN2Zy8+"
    assert read.source == f"![mine](data:image/png;base64,QUJDREVG) ![]({svg})"


def test_a_file_cut_anywhere_is_called_cut_short():
    data = TEXT.encode()
    for end in range(1, len(data)):
        with pytest.raises(Unreadable, match="cut short"):
            read_cells(data[:end])


R = {"kernelspec": {"name": "ir", "language": "R"}}
CAUSES = {
    "is empty": b" \n",
    "is damaged at line": b'{"cells": [],\n}',
    "a PDF": b"%PDF-1.7\n\xe2\xe3",
    "HTML export": b"<!DOCTYPE html><pre>\nimport numpy</pre>",
    "a Python script": b"# my work\nimport numpy as np\n",
    "a picture": b"\x89PNG\r\n",
    "Office document": zipped({"word/document.xml": b""}),
    "rich-text": rb"{\rtf1 hello}",
    "JSON, but not a notebook": b'{"cells": 3}',
    "no cells": notebook(),
    "merge conflict": b'{\n<<<<<<< HEAD\n"cells": []\n=======\n}',
    "damaged at line 2": b'{\n"cells" [], "metadata": {}, "nbformat": 4}',
    "written in R": notebook("f <- function(x) x", metadata=R),
    "5,001 cells": notebook(*["1"] * 5001),
    "characters of code": notebook("1" * 2_000_001),
    "lines or values": b'{"a": [' + b"[]," * 1_000_001,
}


@pytest.mark.parametrize("cause", CAUSES)
def test_what_cannot_be_graded_is_refused_with_its_cause(cause):
    with pytest.raises(Unreadable, match=cause):
        read_cells(CAUSES[cause])


def test_python_saved_under_an_r_kernel_is_read():
    assert read_cells(notebook(CODE, metadata=R)) == CELLS[1:]


def test_the_size_limit_is_exact():
    data = notebook("1").ljust(limits.NOTEBOOK_BYTES)
    assert read_cells(data)
    with pytest.raises(Unreadable, match="limit is 64 MB"):
        read_cells(data + b" ")


def test_commas_in_printed_text_are_not_counted_as_values():
    printed = {"output_type": "stream", "text": ['[0.1, 0.2, 0.3, {"a\\\\": 4}]\n'] * 520_000}
    data = notebook(cells=[{"cell_type": "code", "source": CODE, "outputs": [printed]}])
    assert len(data) > 17_000_000 and read_cells(data) == CELLS[1:]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("string", ['"a"', r'"\""', r'"\\"'])
def test_no_string_hides_the_values_after_it(monkeypatch, encoding, string):
    monkeypatch.setattr(limits, "NOTEBOOK_JSON_VALUES", 100)
    with pytest.raises(Unreadable, match="lines or values"):
        read_cells(f'{{"a": [{string}{", 0" * 100}]}}'.encode(encoding))


def test_a_notebook_in_a_legacy_encoding_loses_only_its_accents():
    assert [cell.kind for cell in read_cells(TEXT.encode("cp1252"))] == [c.kind for c in CELLS]
