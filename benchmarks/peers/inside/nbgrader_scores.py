"""Copy the scores out of nbgrader's database. Not timed."""

import json
from pathlib import Path

from nbgrader.api import Gradebook

with Gradebook("sqlite:///gradebook.db") as book:
    scores = {
        submission.student.id: {grade.name: grade.score for grade in submission.grades}
        for submission in book.notebook_submissions("work", "work")
    }
Path("scores.json").write_text(json.dumps(scores))
