"""Prove and release a master that is graded by test cells."""

import json
import logging
import platform
from importlib.metadata import requires, version

import nbformat

from grader.authoring import release
from grader.course.tested.assignment import CellAssignment
from grader.errors import Refusal
from grader.records import Submission
from grader.scoring.pool import Pool
from grader.scoring.versions import PROJECT, imported_libraries


def prove(assignment: CellAssignment) -> None:
    """Raise Refusal, with every test that fails, unless the solution earns full marks."""
    _ = assignment.released, assignment.written  # reading them finds the slips in the markers
    with Pool("build", jobs=1, confined=False) as pool:  # the author's own code is trusted
        result = pool.submit(assignment, Submission(assignment.solution)).result()
    slips = [
        f"{assignment.exercises[name].where}: the solution earns {each.score:g} of "
        f"{each.max_score:g} in `{name}`. {each.message}"
        for name, each in result.exercises.items()
        if each.status != "correct"
    ]
    if slips:
        raise Refusal("\n".join([*slips, *result.notes, _about_versions(assignment)]))
    for name, each in result.exercises.items():
        if each.public_passed is False:
            logging.getLogger(__name__).warning(
                "%s: the solution fails a test of `%s` that has no points. Mend it, or students "
                "will fail it too. %s",
                *(assignment.exercises[name].where, name, each.public_message.partition("\n")[0]),
            )


def _about_versions(assignment: CellAssignment) -> str:
    """A solution that passed in its day most often fails because a library has changed since."""
    libraries = imported_libraries([assignment])
    versions = [f"{name} {version(name)}" for name in sorted(libraries)]
    floors = [each for each in requires(PROJECT) or [] if each.partition(">=")[0] in libraries]
    listed = ", ".join([f"Python {platform.python_version()}", *versions])
    return (
        f"The solution was run with {listed}. If it passed with older versions, students will "
        f"meet the same errors: bring those cells of solutions/{assignment.path.name} up to date. "
        "Installing the older versions instead works only as far back as the grader's own "
        f"requirements allow: {', '.join(floors) or 'it has none on these'}."
    )


def notebook_text(assignment: CellAssignment) -> str:
    """The student notebook. It is made afresh, so no output or metadata of the master is in it."""
    master = nbformat.read(assignment.path, as_version=4)
    read_only = assignment.locked | {case.index for case in assignment.cases}
    cells = []
    for index, (saved, released) in enumerate(zip(master.cells, assignment.released)):
        if not released.source.strip():
            continue
        cell = getattr(nbformat.v4, f"new_{released.kind}_cell")(
            released.source, id=f"cell-{index}"
        )
        if index in read_only:
            cell.metadata.update(editable=False, deletable=False)
        pictures = {
            name: picture
            for name, picture in saved.get("attachments", {}).items()
            if f"attachment:{name}" in released.source.replace("%20", " ")
        }
        if pictures:
            cell.attachments = pictures
        cells.append(cell)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return release.stamped_text(
        nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    )


def examples_text(assignment: CellAssignment) -> str:
    """The examples file, with the public tests that `grader.check` runs."""
    tests = {
        name: [
            {
                "kind": case.header.kind,
                "source": case.public,
                "output": case.output,
                "success": case.header.success,
                "failure": case.header.failure,
            }
            for case in cases
            if case.header.kind != "cell" and not case.hidden
        ]
        for name, cases in assignment.cases_of.items()
    }
    return json.dumps({"exercises": [], "cells": [], "tests": tests}, indent=1) + "\n"
