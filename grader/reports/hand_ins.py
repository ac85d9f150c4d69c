"""A stored attempt as staff and its owner read it: one answer, or the whole notebook."""

from functools import cached_property, lru_cache

from markupsafe import Markup

from grader.course import Assignment
from grader.gradebook import Attempt, Gradebook, attempts, editions, gradings, notebooks
from grader.gradebook.records import Notebook


class HandInView:
    """The parts of one attempt as HTML. Its file is read once, and only if a part is asked for.

    The modules that render are slow to import, and a run with nothing new needs none of them.
    """

    def __init__(self, book: Gradebook, attempt: Attempt, notebook: Notebook | None = None) -> None:
        self.book, self.attempt = book, attempt
        self.notebook = notebook or notebooks.get(book, attempt.notebook or "")

    @cached_property
    def edition(self) -> Assignment | None:
        """The assignment that the attempt was graded with, if the gradebook holds it."""
        return notebooks.edition_of(self.book, self.notebook)

    def answer(self, question: str) -> Markup:
        """The student's cells for one hand-marked question, with their tables and figures."""
        from grader.reports import markup, work

        if self.edition is None:  # only the text that was found at the time can be trusted
            text = self.text_of(question)
            return markup.render(text) if text else Markup()
        earlier = editions.others(self.book, self.notebook.name, self.notebook.edition or "")
        return work.question_work(self.edition, question, self._data, *self._extras, earlier)

    def text_of(self, question: str) -> str | None:
        """An answer as it was typed: "" if there is none, None if it was not found."""
        return gradings.answers(self.book, self.notebook.grading, self.attempt.work).get(question)

    def exercise(self, name: str) -> Markup:
        """The student's own code for one exercise, with its figures."""
        from grader.reports import work

        return work.exercise_work(self.edition, name, self._data) if self.edition else Markup()

    def whole(self) -> Markup:
        """Every cell, numbered, with the lecture folded away."""
        from grader.reports import work

        edition = self.edition or self.book.course.assignment(self.notebook.name)
        return work.whole_notebook(edition, self._data, *self._extras)

    def question(self, part: str) -> Markup:
        """The text of a concept or hand-marked question, or nothing for any other exercise."""
        return _question(self.edition, part) if self.edition else Markup()

    def right_option(self, name: str) -> str:
        """The answer to a concept question, or "" for any other exercise."""
        return self.edition.exercises[name].answer if self.edition else ""

    @cached_property
    def files(self) -> list[str]:
        """The names of the files that were handed in beside it."""
        return attempts.attachment_names(self.book, self.attempt.work)

    @cached_property
    def _data(self) -> bytes:
        return self.book.file(self.attempt.sha256)

    @cached_property
    def _extras(self) -> tuple[dict[str, bytes], dict[int, list[bytes]]]:
        work = self.attempt.work
        drawn = gradings.figures(self.book, self.notebook.grading, work)
        return attempts.attachments(self.book, work), drawn


def exercise(book: Gradebook, attempt: Attempt, name: str) -> Markup:
    """One attempt's code for one exercise."""
    return HandInView(book, attempt).exercise(name)


@lru_cache(maxsize=1024)  # every student's page has the same questions
def _question(edition: Assignment, part: str) -> Markup:
    from grader.reports import markup

    if part in edition.written:
        return markup.render(edition.written[part].prompt)
    asked = edition.exercises[part]
    above = edition.released[asked.cell - 1]
    is_stated_above = asked.choices and asked.cell > 0 and above.kind == "markdown"
    return markup.render(above.source) if is_stated_above else Markup()
