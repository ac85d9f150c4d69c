"""The records that pass from one stage to the next."""

from typing import Literal

from msgspec import Struct

ExerciseStatus = Literal[
    "correct", "follow_through", "partial", "wrong", "unanswered", "error", "timeout", "delegated"
]
ExplainedBy = Literal["mistake", "error", "line", "relation", "property", "cases"]


class Cell(Struct, frozen=True):
    """All that grading uses of a notebook cell: no id, metadata or output."""

    kind: Literal["code", "markdown", "raw"]
    source: str


class Submission(Struct, frozen=True):
    """What is graded of one hand-in.

    beside: the files handed in beside the notebook, by their path from its folder, with `/`.
    draw: the numbers of the cells whose figures a marker needs and that were not saved.
    """

    cells: list[Cell]
    beside: dict[str, bytes] = {}
    draw: list[int] = []


class Doubt(Struct, frozen=True):
    """Why a score may not be what the answer deserves.

    kind: `missing_library` if the answer needs a module that is not installed, and `machine`
        for anything else that works in Jupyter and not here, such as starting a process.
        `shared_slip` if a step builds on the same working as an earlier one that failed.
        `sorted_rows` if it builds on a frame that the student has sorted, and the master has not.
        `overwritten_data` if a step passes only on data that the student has changed.
    detail: one sentence for staff and the student.
    module: the name of the missing module.
    """

    kind: Literal["missing_library", "machine", "shared_slip", "sorted_rows", "overwritten_data"]
    detail: str
    module: str = ""

    @property
    def is_about_machine(self) -> bool:
        """Whether grading with other software could settle it."""
        return self.kind in ("missing_library", "machine")


class ExerciseResult(Struct, frozen=True):
    """What the checks made of one exercise.

    mistake: the name of the catalogued mistake that the answer behaves like.
    message: the feedback, as plain text of possibly several lines. It may quote the student.
    public_passed, public_message: the verdict on the public examples, which may be told before
        release. None where there are none, as for a concept question.
    explained_by: which kind of explanation the message gives, if any.
    behaviour: a digest that is equal for wrong answers that give the same public results.
    metrics: what scored checks measured, such as {"auc": 0.91}.
    choice: the option that the student gave for a concept question, if it is one.
    """

    score: float
    max_score: float
    status: ExerciseStatus
    mistake: str | None = None
    message: str = ""
    public_passed: bool | None = None
    public_message: str = ""
    doubt: Doubt | None = None
    explained_by: ExplainedBy | None = None
    behaviour: str = ""
    metrics: dict[str, float] = {}
    choice: str | None = None


class Result(Struct, frozen=True):
    """The automatic grade of one notebook.

    notes: what happened while the cells ran. They tell nothing of hidden checks.
    student_id: the id with which the student seeded their own data, if the notebook has one.
    figures: PNG files drawn for a marker because the student saved none, by the cell's number.
    """

    exercises: dict[str, ExerciseResult]
    notes: list[str] = []
    student_id: str | None = None
    figures: dict[int, list[bytes]] = {}

    @property
    def score(self) -> float:
        """The points earned, extra credit included."""
        return sum(exercise.score for exercise in self.exercises.values())

    @property
    def max_score(self) -> float:
        """The points that could be earned."""
        return sum(exercise.max_score for exercise in self.exercises.values())


class Inspection(Struct, frozen=True):
    """What a handed-in file shows without being run.

    answers: the student's own text and code for each hand-marked question. It is "" only if
        nothing in the notebook or beside it could be the answer, and None if a marker has to
        look for it in the whole hand-in.
    passed_checks: the exercises for which the saved outputs show that `check` passed.
    python: the version of Python that last saved the file, if it says.
    master_traces: what the file carries of the master, such as "solution markers".
    fingerprint: equal for two files whose students' own cells agree but for spacing. None where
        those cells are so short or so common that honest work could agree.
    other_edition: the exercises that the file states differently from the edition that grades it.
    other_inputs: those whose inputs its own edition's given cells make differently.
    """

    answers: dict[str, str | None] = {}
    passed_checks: list[str] = []
    python: str = ""
    master_traces: list[str] = []
    fingerprint: str | None = None
    other_edition: list[str] = []
    other_inputs: list[str] = []
