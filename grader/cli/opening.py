"""Open the gradebook for a command."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from grader.gradebook import Gradebook, renamed


@contextmanager
def opened(directory: Path, *, create: bool = False, to_grade: bool = False) -> Iterator[Gradebook]:
    """The gradebook with its deadlines up to date, so a slip in course.toml stops a command early.

    to_grade: the command runs checks, so it first makes sure of the course and of the file.
    """
    with Gradebook(directory, create=create) as book:
        if book.upgrade_notice:
            click.echo(book.upgrade_notice, err=True)
        if to_grade:
            book.verify()
            book.verify_seed()
            book.settle()
        follow_renamed_masters(book)
        book.read_policy()
        yield book


def follow_renamed_masters(book: Gradebook) -> None:
    """Give notebooks the new names of their masters, and say so."""
    for old, new in renamed.follow(book).items():
        click.echo(f"{old} is now {new}. Its grades, marks and deadline are kept.", err=True)
