"""Downloads that are only partly read. Until one is whole, none of it is anyone's attempt."""

from grader.gradebook.book import Gradebook

REMEDY = "Give it to `grader grade` again, or run `grader grade --forget-partial` to do without it."


def partly_read(book: Gradebook) -> list[str]:
    """The paths of the downloads that are being read, or whose reading was interrupted."""
    return book.column("SELECT path FROM partial_downloads ORDER BY path")


def may_be_unread(book: Gradebook, notebook: str) -> bool:
    """Whether a partly read download might be the first one for this notebook."""
    query = """SELECT 1 FROM partial_downloads WHERE NOT EXISTS (
                   SELECT 1 FROM attempts WHERE meant_for = ? AND sets)"""
    return bool(book.value(query, notebook))


def problem(book: Gradebook) -> str:
    """A sentence for staff that names the partly read downloads, or "" if there are none."""
    paths = ", ".join(partly_read(book))
    return paths and f"The download {paths} is only partly read, so none of it counts yet."


def begin(book: Gradebook, path: str, first_file: str) -> None:
    """Note that a download is being read. `first_file` identifies it if it is renamed."""
    book.replace("partial_downloads", path=path, first_file=first_file)


def finish(book: Gradebook, path: str, files: set[str]) -> None:
    """Note that the download at `path`, which held these files, is no longer partly read."""
    for row in book.rows("SELECT path, first_file FROM partial_downloads"):
        if row["path"] == path or row["first_file"] in files:
            book.execute("DELETE FROM partial_downloads WHERE path = ?", row["path"])


def forget_partial(book: Gradebook) -> None:
    """Give up on every download that is partly read."""
    book.execute("DELETE FROM partial_downloads")
