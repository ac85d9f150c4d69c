"""Turn cells into statements and choose which to run, for the grader and for `submit()` alike."""
