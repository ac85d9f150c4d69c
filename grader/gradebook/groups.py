"""Groups: people whose hand-ins for a notebook count for all of them."""

from collections import defaultdict
from collections.abc import Sequence

from grader.errors import Refusal
from grader.gradebook import history, notebooks, people
from grader.gradebook.book import Gradebook

MAX_MEMBERS = 20


def of_notebook(book: Gradebook, notebook: str) -> list[list[int]]:
    """The people in each group."""
    query = """SELECT max(g.number) AS number, i.person FROM group_members g
               JOIN identities i ON i.id = g.identity WHERE g.notebook = ? GROUP BY i.person"""
    members = defaultdict(list)
    for row in book.rows(query, notebook):
        members[row["number"]].append(row["person"])
    return [group for _, group in sorted(members.items()) if len(group) > 1]


def form(book: Gradebook, notebook: str, members: Sequence[int], *, author: str) -> None:
    """Make these people a group. None of them may be in another."""
    members = list(dict.fromkeys(members))
    if not 2 <= len(members) <= MAX_MEMBERS:
        raise Refusal(f"A group has from 2 to {MAX_MEMBERS} different people, not {len(members)}.")
    with book.transaction():
        notebooks.introduce(book, notebook)
        for group in of_notebook(book, notebook):
            if set(group) == set(members):
                return
            for person in set(group) & set(members):
                who = people.student(book, person, notebook)
                raise Refusal(f"{who} is in another group already. Dissolve that one first.")
        number = book.value("SELECT ifnull(max(number), 0) + 1 FROM group_members")
        names = ", ".join(str(people.student(book, person, notebook)) for person in members)
        for person in members:
            book.replace("group_members", notebook=notebook, identity=person, number=number)
            history.log(book, person, notebook, author, f"Grouped: {names}.")


def dissolve(book: Gradebook, notebook: str, member: int, *, author: str) -> None:
    """End a person's group. Each hand-in then counts for its sender alone."""
    with book.transaction():
        group = next((each for each in of_notebook(book, notebook) if member in each), None)
        if group is None:
            raise Refusal(f"{people.student(book, member, notebook)} is in no group.")
        delete = """DELETE FROM group_members WHERE notebook = ?
                    AND identity IN (SELECT id FROM identities WHERE person = ?)"""
        for person in group:
            book.execute(delete, notebook, person)
            history.log(book, person, notebook, author, "Group dissolved.")
