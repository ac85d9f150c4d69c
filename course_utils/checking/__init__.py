"""Judging one answer. `check` and the grader share all of it, so they cannot disagree."""
