"""Load all that is stored about a notebook, person by person, in a few queries for any class."""

from collections import defaultdict
from dataclasses import dataclass, field
from sqlite3 import Row

from grader.gradebook.attempts import WITH_RESULTS
from grader.gradebook.book import Gradebook

# For each field of PersonRows. In each, `i` is the identity that a row hangs on, and `{who}` may
# narrow it to one person. The newest comes last, since that one counts.
QUERIES = {
    "attempts": WITH_RESULTS + "WHERE (a.notebook = ?1 OR a.meant_for = ?1) {who} ORDER BY a.id",
    "marks": """
        SELECT i.person, m.id, m.attempt, m.question, m.points, m.out_of, m.comment, m.marker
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
    "decisions": """
        SELECT i.person, d.kind, d.evidence, d.reason, d.author
        FROM decisions d JOIN identities i ON i.id = d.identity WHERE d.notebook = ?1 {who}""",
}


@dataclass
class PersonRows:
    """The rows about one person and one notebook."""

    attempts: list[Row] = field(default_factory=list)
    marks: list[Row] = field(default_factory=list)
    overrides: list[Row] = field(default_factory=list)
    extensions: list[Row] = field(default_factory=list)
    decisions: list[Row] = field(default_factory=list)


def rows_by_person(
    book: Gradebook, notebook: str, person: int | None = None
) -> defaultdict[int, PersonRows]:
    """The rows of everyone who has any, or of one person."""
    who, parameters = ("", []) if person is None else ("AND i.person = ?2", [person])
    found: defaultdict[int, PersonRows] = defaultdict(PersonRows)
    for name, query in QUERIES.items():
        for row in book.execute(query.format(who=who), notebook, *parameters):
            getattr(found[row["person"]], name).append(row)
    return found
