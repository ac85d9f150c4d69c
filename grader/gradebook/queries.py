"""Load all that is stored about a notebook, person by person, in a few queries for any class."""

import json
from collections import defaultdict
from sqlite3 import Row

from msgspec import Struct

from grader.gradebook.attempts import WITH_RESULTS
from grader.gradebook.book import Gradebook
from grader.gradebook.records import TOTAL, RubricItem

REQUESTS = """SELECT r.id, i.person, r.notebook, r.part, r.text, r.reply, r.replied_by
              FROM requests r JOIN identities i ON i.id = r.identity"""
# For each field of PersonRows. In each, `i` is the identity that a row hangs on, and `{who}` may
# narrow it to some people. The newest comes last, since that one counts.
QUERIES = {
    "attempts": WITH_RESULTS + "WHERE (a.notebook = ?1 OR a.meant_for = ?1) {who} ORDER BY a.id",
    "marks": """
        SELECT i.person, m.id, m.attempt, m.question, m.points, m.items, m.out_of, m.comment,
               m.marker
        FROM marks m JOIN attempts a ON a.id = m.attempt JOIN identities i ON i.id = a.identity
        WHERE a.notebook = ?1 {who} ORDER BY m.id""",
    "overrides": """
        SELECT i.person, o.part, o.value, o.reason, o.author, o.work, o.max_total, o.basis
        FROM overrides o JOIN identities i ON i.id = o.identity
        WHERE o.notebook = ?1 {who} ORDER BY o.id""",
    "extensions": """
        SELECT i.person, e.until, e.reason, e.author, e.origin
        FROM extensions e JOIN identities i ON i.id = e.identity
        WHERE e.notebook = ?1 {who} ORDER BY e.id""",
    "requests": REQUESTS + " WHERE r.notebook = ?1 {who}",
    "decisions": """
        SELECT i.person, d.kind, d.evidence, d.reason, d.author
        FROM decisions d JOIN identities i ON i.id = d.identity WHERE d.notebook = ?1 {who}""",
}


class PersonRows(Struct):
    """The rows about one person and one notebook."""

    attempts: list[Row] = []
    marks: list[Row] = []
    overrides: list[Row] = []
    extensions: list[Row] = []
    requests: list[Row] = []
    decisions: list[Row] = []


def rows_by_person(
    book: Gradebook, notebook: str, groups: list[list[int]], only: list[int] | None = None
) -> defaultdict[int, PersonRows]:
    """The rows of everyone who has any, or `only` of these people. A group shares its rows."""
    who, parameters = "", [notebook]
    if only is not None:
        who = "AND i.person IN (SELECT value FROM json_each(?2))"
        parameters.append(json.dumps(only))
    fellows = {person: group for group in groups for person in group}
    found: defaultdict[int, PersonRows] = defaultdict(PersonRows)
    for name, query in QUERIES.items():
        for row in book.execute(query.format(who=who), *parameters):
            person = row["person"]
            is_personal = name == "overrides" and row["part"] == TOTAL
            for each in [person] if is_personal else fellows.get(person, [person]):
                getattr(found[each], name).append(row)
    return found


def rubric_items(book: Gradebook, notebook: str) -> dict[int, RubricItem]:
    """The items of all of a notebook's questions, by id."""
    query = "SELECT id, text, points, retired FROM rubric_items WHERE notebook = ?"
    return {row["id"]: RubricItem(**row) for row in book.rows(query, notebook)}
