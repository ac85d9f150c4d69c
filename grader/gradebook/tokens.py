"""Who may use the site. Tokens are long and random, so a plain hash keeps them safe."""

import hashlib
import secrets
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct

from grader.gradebook.book import Gradebook

Role = Literal["student", "marker", "staff"]  # a marker can mark and answer requests only
REVOKE = "UPDATE tokens SET revoked = ? WHERE role = ? AND name = ? AND revoked IS NULL"


class User(Struct, frozen=True):
    """The holder of a token."""

    role: Role
    name: str  # a student's id on the roster, or the name under which staff's work is recorded


def new() -> str:
    """Make a random token. It signs nobody in until it is given to `issue`."""
    return "tk" + secrets.token_hex(16)  # no spreadsheet takes this for a number or a formula


def issue(book: Gradebook, user: User) -> str:
    """Give the user a token in place of any that they had. It cannot be read back later."""
    token = new()
    with book.transaction():
        # One name on the team has one token, or its marks would not say whose they are.
        for role in ["student"] if user.role == "student" else ["marker", "staff"]:
            book.execute(REVOKE, _now(), role, user.name)
        book.insert("tokens", hash=digest(token), role=user.role, name=user.name, issued=_now())
    return token


def revoke(book: Gradebook, user: User) -> bool:
    """End the user's token. Returns False if they had none."""
    return book.execute(REVOKE, _now(), user.role, user.name).rowcount > 0


def retire(book: Gradebook, user: User) -> None:
    """End and forget the user's tokens, because their name has passed to another person."""
    book.execute("DELETE FROM tokens WHERE role = ? AND name = ?", user.role, user.name)


def holder(book: Gradebook, token: str) -> User | None:
    """Whose token this is, if it is valid."""
    query = "SELECT role, name FROM tokens WHERE hash = ? AND revoked IS NULL"
    return next((User(**row) for row in book.rows(query, digest(token))), None)


def holders(book: Gradebook) -> list[User]:
    """Everyone who holds a valid token."""
    query = "SELECT role, name FROM tokens WHERE revoked IS NULL ORDER BY role, name"
    return [User(**row) for row in book.rows(query)]


def ever_issued(book: Gradebook, role: Role) -> set[str]:
    """The names of all who have had a token for this role, even if it was revoked."""
    return set(book.column("SELECT name FROM tokens WHERE role = ?", role))


def digest(token: str) -> str:
    """The SHA-256 of a token or a session's secret. Only this is stored."""
    return hashlib.sha256(token.encode()).hexdigest()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
