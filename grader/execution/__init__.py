"""Running a notebook in a process of its own, and calling its answers from outside."""
