"""Open the gradebook for a command."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from grader.gradebook import Gradebook, notebooks, renamed


@contextmanager
def opened(directory: Path, *, create: bool = False, to_grade: bool = False) -> Iterator[Gradebook]:
    """The gradebook with its deadlines and rubrics up to date. A slip in course.toml stops here.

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
        notebooks.follow_rubrics(book)
        yield book


def follow_renamed_masters(book: Gradebook) -> None:
    """Give notebooks the new names of their masters, and say so."""
    for old, new in renamed.follow(book).items():
        click.echo(f"{old} is now {new}. Its grades, marks and deadline are kept.", err=True)
