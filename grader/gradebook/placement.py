"""Work out which notebooks a download is for. Other notebooks in it are called stray."""

from collections import Counter
from collections.abc import Collection

from grader.errors import Refusal


def asked_for(
    sent: Collection[set[str]],
    *,
    one_assignment: bool,
    collected: set[str],
    earlier: set[str],
    due: set[str],
) -> set[str]:
    """The notebooks that most students in a download sent.

    sent: the notebooks that each student sent.
    one_assignment: the download is an LMS's, and so is for one notebook unless staff say more.
    collected: the notebooks that another download was for. Students send those again by accident,
        when they zip their whole folder.
    earlier: the notebooks that some of the same files were downloaded for before.
    due: the notebooks that have a deadline.
    """
    votes = Counter(notebook for notebooks in sent for notebook in notebooks)
    voters = sum(map(bool, sent))
    most = {notebook for notebook, count in votes.items() if 2 * count > voters}
    if not one_assignment or not votes:
        return (most - collected) or most
    if most & earlier:  # the same assignment, downloaded again
        return most & earlier

    leaders = (most - collected) or most or set(votes)
    top = max(votes[notebook] for notebook in leaders)
    leaders = {notebook for notebook in leaders if votes[notebook] == top}
    leaders = (leaders - collected) or leaders
    leaders = (leaders & due) or leaders
    if len(leaders) > 1:
        raise Refusal(
            f"As many students sent {' as '.join(sorted(leaders))}. "
            "Say which this download is for with --notebook, which you can repeat. "
            "Nothing of it was graded."
        )
    return leaders
