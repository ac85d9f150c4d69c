"""Look people up. A person is known by the number of the identity that stands for them."""

from sqlite3 import Row

from grader.errors import Refusal
from grader.gradebook.book import Gradebook
from grader.gradebook.identities import ROSTER, WORKSHEET
from grader.gradebook.records import Notebook, Student

# Each person, with their id on the notebook's worksheet and any name that a download gave.
PEOPLE = f"""
    SELECT p.id, p.source, p.given_id,
           coalesce((SELECT label FROM identities
                     WHERE person = p.id AND source = '{WORKSHEET}' AND notebook = ?1 AND listed),
                    p.label) AS label,
           CASE WHEN p.name != p.given_id THEN p.name
                ELSE coalesce((SELECT name FROM identities
                               WHERE person = p.id AND name != given_id), p.name) END AS name
    FROM identities p WHERE p.person = p.id
"""


def students(book: Gradebook, notebook: Notebook) -> list[Student]:
    """Everyone who could have a grade for this notebook, in order of id.

    Someone known only by another assignment's Moodle number may be on its list already, under
    this one's. So once it is set, their stray work shows only where it was handed in, unless staff
    have put them in a group.
    """
    query = f"""{PEOPLE} AND (p.notebook IN ('', ?1) OR NOT ?2 OR p.id IN (
                    SELECT i.person FROM group_members g JOIN identities i ON i.id = g.identity
                    WHERE g.notebook = ?1
                )) ORDER BY label"""
    return [_student(row) for row in book.rows(query, notebook.name, notebook.is_set)]


def everyone(book: Gradebook) -> list[Student]:
    """Every person, in order of id."""
    return [_student(row) for row in book.rows(f"{PEOPLE} ORDER BY label", "")]


def student(book: Gradebook, person: int, notebook: str) -> Student:
    """One person, as this notebook's list shows them."""
    [row] = book.rows(f"{PEOPLE} AND p.id = ?2", notebook, person)
    return _student(row)


def search_terms(book: Gradebook) -> dict[int, str]:
    """For each person, all the names and ids under which they are known."""
    query = """SELECT person,
                      group_concat(name || ' ' || given_id || ' ' || other_ids, ' ') AS terms
               FROM identities GROUP BY person"""
    return {row["person"]: row["terms"] for row in book.rows(query)}


def expected(book: Gradebook, notebook: str) -> set[int]:
    """The people who must hand in a notebook: those on its worksheet, or else on the roster."""
    query = "SELECT person FROM identities WHERE listed AND source = ? AND notebook = ?"
    return set(book.column(query, WORKSHEET, notebook) or book.column(query, ROSTER, ""))


def on_roster(book: Gradebook, roster_id: str) -> int | None:
    """The person who has this id on the roster. No other source's id is looked at."""
    query = "SELECT person FROM identities WHERE source = ? AND notebook = '' AND scope = ''"
    return book.value(f"{query} AND given_id = ?", ROSTER, roster_id)


def roster_id(book: Gradebook, id_or_name: str) -> str:
    """The roster id of the person with this id or name. Raises Refusal if there is none."""
    found = student(book, find(book, id_or_name, ""), "")
    if found.roster_id is None:
        raise Refusal(f"{found} is not on the roster. Add them to it first.")
    return found.roster_id


def find(book: Gradebook, id_or_name: str, notebook: str) -> int:
    """The person with this id or name in this notebook. Raises Refusal unless there is just one."""
    select = """SELECT i.person, i.label, i.notebook AS ids_notebook,
                       p.notebook IN ('', ?2) OR EXISTS (
                           SELECT 1 FROM attempts WHERE identity = i.id AND notebook = ?2
                       ) AS is_known_here
                FROM identities i JOIN identities p ON p.id = i.person"""
    elsewhere = False
    for column in ("label", "given_id", "name"):
        rows = book.rows(f"{select} WHERE i.{column} = ?1", id_or_name, notebook)
        here = [row for row in rows if row["is_known_here"]]
        # A number from another assignment may since have gone to someone else.
        here = [row for row in here if row["ids_notebook"] in ("", notebook)] or here
        found = {row["person"]: row["label"] for row in here}
        if len(found) == 1:
            return next(iter(found))
        if found:
            ids = ", ".join(sorted(found.values()))
            raise Refusal(f"{len(found)} students are called {id_or_name}. Use an id: {ids}.")
        elsewhere |= bool(rows)
    if elsewhere:
        raise Refusal(
            f"Moodle numbers students afresh for each assignment, and {id_or_name} is known "
            f"only from another. Grade the download for {notebook} first."
        )
    raise Refusal(f"There is no student {id_or_name!r}. Use an id from the list of the class.")


def _student(row: Row) -> Student:
    roster_id = row["given_id"] if row["source"] == ROSTER else None
    return Student(row["id"], row["label"], row["name"], roster_id)
