"""Who may use the site. Tokens are long and random, so a plain hash keeps them safe."""

import hashlib
import secrets
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from grader.gradebook import Gradebook

Role = Literal["student", "staff"]


class User(NamedTuple):
    role: Role
    name: str  # a student's id, or the name under which a marker's work is recorded


def new() -> str:
    return "tk" + secrets.token_hex(16)  # no spreadsheet takes this for a number or a formula


def issue(book: Gradebook, user: User) -> str:
    """A token in place of any that the user had. It cannot be read back later."""
    token = new()
    with book.transaction():
        revoke(book, user)
        book.put("tokens", hash=_hash(token), **user._asdict(), issued=_now())
    return token


def revoke(book: Gradebook, user: User) -> bool:
    """Whether there was a token to revoke."""
    update = "UPDATE tokens SET revoked = ? WHERE role = ? AND name = ? AND revoked IS NULL"
    return book.sql.execute(update, (_now(), *user)).rowcount > 0


def holder(book: Gradebook, token: str) -> User | None:
    query = "SELECT role, name FROM tokens WHERE hash = ? AND revoked IS NULL"
    return next((User(*row) for row in book.rows(query, _hash(token))), None)


def holders(book: Gradebook) -> list[User]:
    query = "SELECT role, name FROM tokens WHERE revoked IS NULL ORDER BY role, name"
    return [User(*row) for row in book.rows(query)]


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
