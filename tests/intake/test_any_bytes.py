"""Whatever the bytes, intake gives a result or a Refusal, and never another error."""

import json
from contextlib import suppress

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from grader.errors import Refusal
from grader.intake.collect import collect
from grader.intake.notebook import Unreadable, read_cells
from grader.intake.roster import read_roster
from grader.reports.columns import choose_column, filled
from tests.intake.samples import SYSTEMS, download, gradebook, notebook, small_class, write, zipped

seeded = settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
KEYS = ["cells", "worksheets", "cell_type", "source", "input", "level", "attachments", "metadata"]
WORDS = st.sampled_from([*KEYS, "markdown", "heading", "attachment:cells", "image/png", "\ud800"])
VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=8,
)
CELLS = st.lists(st.dictionaries(WORDS, VALUES, max_size=4), max_size=2)


@st.composite
def damaged(draw, data):
    data = bytearray(data)
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(data)))
        patch = draw(st.binary(max_size=4) | st.sampled_from([b"\n", b",", b'"', b"\xff" * 4]))
        data[start : start + draw(st.sampled_from([len(patch), 0, 40, len(data)]))] = patch
    return bytes(data)


@seeded
@given(st.binary() | damaged(notebook("x = 1")) | CELLS.map(lambda cells: notebook(cells=cells)))
def test_any_bytes_are_cells_that_can_be_stored_or_are_unreadable(data):
    with suppress(Unreadable):
        msgspec.json.encode(read_cells(data))


@pytest.mark.parametrize("value", ["[" * 100_000, "9" * 100_000, json.dumps({"\ud800": 1})])
def test_json_that_strains_the_parser_is_unreadable(value):
    with pytest.raises(Unreadable):
        read_cells(f'{{"cells": {value}}}'.encode())


@pytest.mark.parametrize("lms", SYSTEMS)
@seeded
@given(data=st.data())
def test_a_damaged_download_is_read_or_refused(tmp_path, lms, data):
    people = small_class()[:2]
    people[0].files = {"w.zip": zipped({"w.ipynb": notebook("1")})}
    files = download(lms, people)
    name = data.draw(st.sampled_from(sorted(files)))
    renamed = data.draw(damaged(name.encode())).decode("utf-8", "replace").strip("\0") or "x"
    outside = damaged(zipped(files, 0))
    inside = damaged(files.pop(name)).map(lambda new: zipped(files | {name: new, renamed: new}))
    write(tmp_path, {"in.zip": data.draw(outside | inside)})
    with suppress(Refusal):
        assert all(found.sender.id for found in collect([tmp_path / "in.zip"]))


@pytest.mark.parametrize("lms", SYSTEMS)
@seeded
@given(data=st.data())
def test_a_damaged_gradebook_is_filled_or_refused(tmp_path, lms, data):
    write(tmp_path, {"class.csv": data.draw(damaged(gradebook(lms, small_class())))})
    with suppress(Refusal):
        roster = read_roster(tmp_path / "class.csv")
        column = choose_column(roster, "03_work", "Week 3", None)
        filled(roster, column, {student.row: column.scale(20) for student in roster.students})
