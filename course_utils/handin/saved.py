"""Find the open notebook's file, and make sure that it holds what is on the screen."""

import ast
import json
import os
import secrets
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display

from course_utils.checking.examples import this_notebook

PATIENCE = 30  # seconds to wait for the browser to save
RECENT = 120  # seconds for which a save by hand counts, where there is no browser

# A kernel cannot save its notebook, but JupyterLab and Notebook 7 obey their own shortcut. That
# saves whichever notebook has the focus, so this one takes it first if it is in sight.
PRESS_SAVE = """
setTimeout(() => {
    const notebook = element.closest(".jp-Notebook");
    if (notebook && !notebook.contains(document.activeElement)) notebook.focus();
    document.body.dispatchEvent(new KeyboardEvent("keydown", {
        key: "s", code: "KeyS", keyCode: 83, bubbles: true,
        [/Mac|iP/.test(navigator.platform) ? "metaKey" : "ctrlKey"]: true,
    }));
}, 100);
"""
SAVE = "Save the notebook (Ctrl+S, or Cmd+S on a Mac), then run submit() again."
DOWNLOAD = (
    "There is no notebook file here, as in Colab. Choose File > Download > Download .ipynb, "
    "then upload that file to your course's site or LMS. If the notebook is a file on this "
    'computer, name it: submit(file="my_notebook.ipynb").'
)


class NotHandedIn(Exception):
    """`submit` cannot go on. The message tells the student why, and what to do."""


def saved_content(shell: InteractiveShell, path: Path) -> bytes:
    """The file's bytes, once it is certain that they are up to date."""
    # An editor says which cell it is running. A script that drives the kernel has no screen.
    request = getattr(shell, "parent_header", {})
    return (
        _save_screen(path) if "cellId" in request.get("metadata", {}) else _last_save(shell, path)
    )


def _save_screen(path: Path) -> bytes:
    """Show a mark in this cell's output, and wait until the file has it.

    Only a save of this very notebook, made after the mark appeared, can put it there.
    """
    mark = secrets.token_hex(8)
    notice = display(
        {"text/plain": "Saving. If this line stays, click here and press Ctrl+S (Cmd+S on a Mac)."},
        metadata={"submit": mark},
        raw=True,
        display_id=True,
    )
    press = display(
        {"application/javascript": PRESS_SAVE, "text/plain": ""}, raw=True, display_id=True
    )
    deadline = time.monotonic() + PATIENCE
    try:
        while time.monotonic() < deadline:
            time.sleep(0.2)
            with suppress(OSError, ValueError):  # it may be in the middle of being written
                if mark.encode() in (content := path.read_bytes()) and json.loads(content):
                    return content
    finally:
        for handle in (notice, press):
            handle.update({"text/plain": ""}, raw=True)  # or opening the notebook would save it
    raise NotHandedIn(
        f"What is on the screen was not saved to {path.name}. Bring this notebook to the front, "
        "answer any question about a changed file, and run submit() again."
    )


def _last_save(shell: InteractiveShell, path: Path) -> bytes:
    """The file as it is, if it is recent and holds the code that the kernel last ran."""
    content = path.read_bytes()
    try:
        cells = json.loads(content)["cells"]
        code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError):
        raise NotHandedIn(f"{path.name} is empty or only partly saved. {SAVE}") from None

    saved = {ast.dump(statement) for statement in _statements(map(shell.transform_cell, code))}
    stale = [name for name, ran in _work(shell).items() if ast.dump(ran) not in saved]
    if stale:
        raise NotHandedIn(
            f"{path.name} does not hold the code that you last ran for {', '.join(stale)}. {SAVE} "
            "If you edited or deleted that cell after running it, check that the notebook has "
            "the version that you want, and choose Kernel > Restart Kernel and Run All Cells."
        )
    # The kernel never sees written answers: only a recent save vouches for them.
    age = time.time() - path.stat().st_mtime
    if age > RECENT:
        raise NotHandedIn(f"{path.name} was last saved {age / 60:.0f} minutes ago. {SAVE}")
    return content


def find_file(shell: InteractiveShell, file: str | os.PathLike[str] | None) -> Path:
    """The open notebook's file, or the one that the student named."""
    name = file or shell.user_ns.get("__vsc_ipynb_file__") or shell.user_ns.get("__session__")
    if not name or (not file and "google.colab" in sys.modules):
        raise NotHandedIn(DOWNLOAD)
    path = Path(name)
    # The kernel started beside its notebook, wherever the student has moved it since.
    for candidate in (path, Path(shell.starting_dir) / path.name):
        if candidate.is_file():
            return candidate.absolute()
    raise NotHandedIn(
        f"There is no file {path.name}. If you renamed or moved the notebook, give its new name: "
        'submit(file="my_notebook.ipynb").'
    )


def _statements(cells: Iterable[str]) -> Iterator[ast.stmt]:
    for cell in cells:
        try:
            yield from ast.parse(cell).body
        except (SyntaxError, ValueError):
            continue  # such a cell defines nothing


def _work(shell: InteractiveShell) -> dict[str, ast.stmt]:
    """The last statement run for each exercise, and for each helper function that one uses."""
    notebook = this_notebook(shell.user_ns)
    exercises = list(notebook.exercises) if notebook else []
    latest: dict[str, ast.stmt] = {}
    for statement in _statements(shell.user_ns["_ih"]):
        match statement:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                latest[name] = statement
            case ast.Assign(targets=[ast.Name(id=name)]) if name in exercises:
                latest[name] = statement
    work: dict[str, ast.stmt] = {}
    wanted = exercises.copy()
    while wanted:
        name = wanted.pop(0)
        if name in latest and name not in work:
            work[name] = latest[name]
            wanted += [node.id for node in ast.walk(latest[name]) if isinstance(node, ast.Name)]
    return work
