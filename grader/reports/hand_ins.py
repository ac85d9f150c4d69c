"""A stored attempt as staff and its owner read it: one answer, or the whole notebook."""

from markupsafe import Markup

from grader.gradebook import Attempt, Gradebook, attempts, editions, gradings, notebooks
from grader.reports import markup, work


def answer(book: Gradebook, attempt: Attempt, question: str) -> Markup:
    """The student's cells for one hand-marked question, with their tables and figures."""
    notebook = notebooks.get(book, attempt.notebook or "")
    if notebook.edition is None:  # only the text that was found when it was graded can be trusted
        text = gradings.answers(book, notebook.grading, attempt.work).get(question)
        return whole(book, attempt) if text is None else markup.render(text)
    return work.question_work(
        editions.load(book, notebook.edition),
        question,
        book.file(attempt.sha256),
        attempts.attachments(book, attempt.work),
        gradings.figures(book, notebook.grading, attempt.work),
        editions.others(book, notebook.name, notebook.edition),
    )


def whole(book: Gradebook, attempt: Attempt) -> Markup:
    """Every cell, numbered, with the lecture folded away."""
    notebook = notebooks.get(book, attempt.notebook or "")
    return work.whole_notebook(
        notebooks.edition_of(book, notebook) or book.course.assignment(notebook.name),
        book.file(attempt.sha256),
        attempts.attachments(book, attempt.work),
        gradings.figures(book, notebook.grading, attempt.work),
    )
