"""`submit()`: hand in the notebook that is open."""

import os

from IPython import get_ipython

from course_utils.handin.copying import leave_copy
from course_utils.handin.saved import NotHandedIn, find_file, saved_content
from course_utils.handin.sending import Site
from course_utils.handin.unfinished import unfinished


def submit(address: str | None = None, *, file: str | os.PathLike[str] | None = None) -> None:
    """Save this notebook, hand it in, and list whatever in it is unfinished.

    address: your course's site. Without it, a copy for your LMS is left in `hand-in/`.
    file: this notebook's file, if it cannot be found.

    The site needs your token. You are asked for it, unless COURSE_TOKEN is in the environment.
    Never type it into a cell.
    """
    shell = get_ipython()
    if shell is None:
        print("Not handed in. Run submit() in a cell of the notebook that you want to hand in.")
        return
    try:
        path = find_file(shell, file)
        # The token is asked for first, since the student may go on typing while it waits.
        site = Site(address) if address else None
        content = saved_content(shell, path)
        # Sending comes before checking, which takes seconds that a deadline may not have.
        print(site.send(path.name, content) if site else leave_copy(path, content))
    except (NotHandedIn, OSError) as problem:
        print(f"Not handed in. {problem}")
        return
    print("\nRunning the saved file afresh, as the grader will...", flush=True)
    if reasons := unfinished(path.parent, content):
        print("Still unanswered or failing. If you mend any, run submit() again:")
        for part, reason in reasons.items():
            print(f"  {part}: {reason}")
    else:
        print("Ready: everything is answered, and passes `check`.")
