"""Grade whatever the gradebook holds that has no result, for the command line and the site alike.

Each result is committed as it comes. Whatever is stored and has none is pending, so a run that
was killed needs no repair: the next one carries on.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path

from msgspec import Struct, field

from grader import regrading
from grader.assessment import Assessment
from grader.errors import GraderFault, Refusal
from grader.gradebook import Gradebook, attempts, editions, gradings, notebooks
from grader.gradebook.gradings import Grading, Work
from grader.inspection import inspect_hand_in
from grader.records import Result
from grader.regrading import Change, Plan
from grader.scoring.pool import Pool

MAX_FAULTS = 10  # after so many the machine is at fault, and going on would only repeat it

Progress = Callable[[int, int], object]  # takes the number of files graded, and of all


class GradingSummary(Struct):
    """What one run did.

    faults: the files that the grader or its machine failed on, each with the cause.
    refusals: why any notebook could not be graded at all.
    regrades: for each notebook that was graded again, the cause and whose score changed.
    """

    graded: int = 0
    faults: list[str] = []
    refusals: list[str] = []
    regrades: dict[str, tuple[str, list[Change]]] = {}


def open_pool(
    book: Gradebook,
    jobs: int | None = None,
    unconfined: bool = False,
    scheduler: str | None = None,
    secrets: Iterable[Path] = (),
) -> Pool:
    """A pool that keeps the grading folder, the teacher's course and `secrets` from students."""
    course = book.home.course
    own = [Path(course, name) for name in ("solutions", ".git")] if course else []
    return Pool(
        book.seed,
        jobs=jobs,
        confined=not unconfined,
        secrets=[book.directory, *own, *secrets],
        scheduler=scheduler,
    )


def grade_pending(
    book: Gradebook,
    pool: Pool,
    versions: dict[str, str],
    *,
    take_edits: bool = True,
    progress: Progress = lambda done, total: None,
) -> GradingSummary:
    """Grade every file that has no result, and regrade each notebook that needs it.

    versions: the software that the pool runs.
    take_edits: whether to take up what the teacher has changed in their own course.
    """
    run = _Run(book, pool, versions, progress)
    for name in notebooks.stored(book):
        try:
            run.grade_notebook(name, take_edits)
        except Refusal as refusal:  # one notebook's broken checks must not hold up the others
            run.summary.refusals.append(str(refusal))
    book.forget_course()
    return run.summary


def grade_one(book: Gradebook, pool: Pool, versions: dict[str, str], attempt: int) -> bool:
    """Grade one upload. Returns False if that has to wait for `grade_pending` to regrade all."""
    upload = attempts.get(book, attempt)
    grading = gradings.published(book, upload.notebook or "")
    if grading.edition is None or not gradings.claim(book, grading, versions):
        return False
    pool.prove(editions.load(book, grading.edition))
    work = Work(upload.work, upload.sha256, upload.file)
    assessment = _assess(book, pool, grading, work)
    gradings.record(book, grading, work.id, assessment.result(), assessment.inspection)
    return gradings.published(book, grading.notebook).id == grading.id


def _assess(book: Gradebook, pool: Pool, grading: Grading, work: Work) -> Assessment:
    assert grading.edition
    return Assessment(
        pool,
        editions.load(book, grading.edition),
        book.file(work.sha256),
        attempts.attachments(book, work.id),
        editions.others(book, grading.notebook, grading.edition),
    )


class _Run(Struct):
    """One pass over the notebooks."""

    book: Gradebook
    pool: Pool
    versions: dict[str, str]
    progress: Progress
    summary: GradingSummary = field(default_factory=GradingSummary)

    def grade_notebook(self, name: str, take_edits: bool) -> None:
        book = self.book
        plan = regrading.plan(book, name, self.versions, take_edits)
        if plan is None:
            if attempts.any_waiting(book, name):
                raise regrading.no_edition(name)
        elif plan.needs_new_grading:
            self._regrade(plan)
        else:
            gradings.abandon(book, name)  # the edit that began a regrade may have been undone
            self._grade(plan, plan.shown)

    def _regrade(self, plan: Plan) -> None:
        book, name = self.book, plan.assignment.name
        had_results = gradings.has_results(book, plan.shown)
        if plan.cause and had_results:
            self.pool.prove(plan.assignment)  # before anything is begun that would block an export
        grading = gradings.begin(
            book,
            name,
            plan.edition,
            notebooks.outline_of(plan.assignment),
            self.versions if plan.cause else plan.shown.software,
            plan.found_modules,
        )
        if not plan.cause:
            self._reread(plan, grading)
        # A regrade is not whole without what the site took in meanwhile.
        faults, changes = len(self.summary.faults), None
        while changes is None and len(self.summary.faults) == faults < MAX_FAULTS:
            if not self._grade(plan, grading):
                break
            changes = regrading.publish(book, plan, grading)
        if changes is not None and plan.cause and had_results:
            self.summary.regrades[name] = plan.cause, changes

    def _reread(self, plan: Plan, grading: Grading) -> None:
        """Only prose has changed, so keep the scores and look for the written answers again."""
        book = self.book
        earlier = editions.others(book, grading.notebook, plan.edition)
        for work in gradings.ungraded(book, grading):
            if result := gradings.result_of(book, plan.shown.id, work.id):
                data, beside = book.file(work.sha256), attempts.attachments(book, work.id)
                inspection = inspect_hand_in(plan.assignment, data, beside, earlier)
                gradings.record(book, grading, work.id, result, inspection)

    def _grade(self, plan: Plan, grading: Grading) -> bool:
        """Grade what the grading lacks. Returns False if it was begun under other versions."""
        waiting = gradings.ungraded(self.book, grading)
        if not waiting:
            return True
        if not gradings.claim(self.book, grading, self.versions):
            return False
        total = self.summary.graded + len(waiting)
        self.progress(self.summary.graded, total)
        self.pool.prove(plan.assignment)
        for work, assessment in self._as_finished(grading, waiting):
            try:
                result = assessment.result()
            except GraderFault as fault:
                self.summary.faults.append(f"{work.file}: {fault}")
                continue
            gradings.record(self.book, grading, work.id, result, assessment.inspection)
            self.summary.graded += 1
            self.progress(self.summary.graded, total)
        return True

    def _as_finished(
        self, grading: Grading, works: list[Work]
    ) -> Iterator[tuple[Work, Assessment]]:
        """Keep the pool busy, with only a few files in memory at once."""
        waiting = works[::-1]
        running: dict[Future[Result], tuple[Work, Assessment]] = {}
        while True:
            healthy = len(self.summary.faults) < MAX_FAULTS
            while waiting and healthy and len(running) < 2 * self.pool.jobs:
                work = waiting.pop()
                assessment = _assess(self.book, self.pool, grading, work)
                running[assessment.future] = work, assessment
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future)
