"""List what is unfinished in a saved notebook, whatever the student's own kernel holds."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from course_utils.conventions import PLACEHOLDER, QUESTION_HEADING

PATIENCE = 180  # seconds for the whole notebook, as in the grader


def unfinished(folder: Path, content: bytes) -> dict[str, str]:
    """The reason for each exercise or question that is unanswered or failing."""
    cells = json.loads(content)["cells"]
    return _failing_exercises(folder, cells) | _untouched_questions(cells)


def _failing_exercises(folder: Path, cells: list[dict[str, Any]]) -> dict[str, str]:
    """Run the code in a new process, where nothing is left over from deleted cells."""
    with tempfile.TemporaryDirectory() as scratch:
        job, verdicts = Path(scratch, "cells.json"), Path(scratch, "verdicts.json")
        job.write_text(json.dumps(cells), encoding="utf-8")
        environment = os.environ | {"MPLBACKEND": "agg", "IPYTHONDIR": scratch, "COURSE_TOKEN": ""}
        # Jupyter can print any character. By default, Python on Windows cannot.
        environment["PYTHONIOENCODING"] = "utf-8"
        try:
            subprocess.run(
                [sys.executable, "-m", "course_utils.handin.rehearsal", str(job), str(verdicts)],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=PATIENCE,
            )
            return json.loads(verdicts.read_bytes())
        except subprocess.TimeoutExpired:
            return {"the notebook": f"it was still running after {PATIENCE} seconds."}
        except FileNotFoundError:
            return {"the notebook": "Python itself stopped. Restart the kernel and run all cells."}


def _untouched_questions(cells: list[dict[str, Any]]) -> dict[str, str]:
    found, title = {}, "a written question"
    for cell in cells:
        if cell["cell_type"] == "markdown":
            text = "".join(cell["source"])
            for heading in QUESTION_HEADING.finditer(text):
                title = heading["title"]
            if text.strip() == PLACEHOLDER:
                found[title] = "the cell for your answer is untouched."
    return found
