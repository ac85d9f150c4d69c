"""The key to a practice notebook's concept questions.

The key is a variable in the notebook itself, and in no file beside it. So it always matches the
edition that asks the questions, and a notebook for credit cannot pick it up from a nearby folder.
"""

import base64
import json
from collections.abc import Mapping
from typing import Any

from course_utils.checking.report import Report

VARIABLE = "__answer_key__"
STAMP = "practice_edition"  # in the metadata of every practice notebook


def encode_key(answers: Mapping[str, tuple[str, str]]) -> str:
    """Each question's right option and reason, as text that nobody reads by accident.

    This is no secrecy: anyone who has a practice notebook has its answers.
    """
    return base64.b64encode(json.dumps(answers).encode()).decode()


def practice_verdict(question: str, namespace: Mapping[str, Any]) -> Report | None:
    """Whether a concept question's answer is right, and why. None outside a practice notebook."""
    key = json.loads(base64.b64decode(namespace[VARIABLE])) if VARIABLE in namespace else {}
    if question not in key:
        return None
    from course_utils.checking.compare import choice  # `grader lab` should not wait for pandas

    given, (right, reason) = choice(namespace[question]), key[question]
    if given == choice(right):
        return Report("passed", question, f'"{given}" is right. {reason}'.strip())
    return Report("failed", question, f'"{given}" is not the answer. {reason}'.strip())
