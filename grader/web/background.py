"""Grades behind the site, on one pool that stays warm.

Each upload is graded on its own as it arrives, so an endless loop holds up only one core.
The gradebook is the only queue: a round every so often takes up whatever a restart, a fault or a
change of the checks has left, and refreshes the files in the grading folder.
"""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Self

from grader import pipeline
from grader.course import Course
from grader.errors import Refusal
from grader.gradebook import Attempt, Gradebook, attempts
from grader.records import Submission
from grader.reports import views

ROUND = 20  # seconds, at the least
VIEWS_SHARE = 0.05  # of the time. Writing a very large class's files slows every page meanwhile
PATIENCE = 3  # seconds for which a page waits for a result, to spare the reader a reload
MAX_WAITING = 6  # pages; the server's other threads stay free for uploads

log = logging.getLogger(__name__)


class BackgroundGrader:
    def __init__(self, book: Gradebook, jobs: int | None = None, unconfined: bool = False) -> None:
        self.directory, self.course = book.directory, book.course
        self.problem = ""  # why the last round failed, for staff
        self._pause: float = ROUND
        self._settings = jobs, unconfined
        self._pool = pipeline.open_pool(book, *self._settings)
        self._threads = ThreadPoolExecutor(self._pool.jobs)
        self._running: dict[int, Future[None]] = {}
        self._seats = threading.Semaphore(MAX_WAITING)
        self._stopping, self._wanted = threading.Event(), threading.Event()
        self._rounds = threading.Thread(target=self._keep_up, daemon=True)

    def __enter__(self) -> Self:
        self._rounds.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        self._wanted.set()
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._pool.close()
        self._rounds.join()
        with Gradebook(self.directory, self.course) as book:
            views.write(book)

    def grade(self, attempt: Attempt) -> None:
        if attempt.status == "pending":
            future = self._threads.submit(self._try, partial(self._grade, attempt))
            self._running[attempt.id] = future
            future.add_done_callback(lambda _: self._running.pop(attempt.id, None))

    def wait_for(self, attempt: int) -> None:
        future = self._running.get(attempt)
        if future and self._seats.acquire(blocking=False):
            wait([future], PATIENCE)
            self._seats.release()

    def _grade(self, attempt: Attempt) -> None:
        course, pool = self.course, self._pool
        assignment = course.assignments[attempt.notebook or ""]
        with Gradebook(self.directory, course) as book:
            cells = attempts.cells(book, attempt.sha256)
            try:
                pool.prove(assignment)
                result = pool.submit(assignment, Submission(cells)).result()
            except Refusal:  # perhaps the checks were edited: a round finds out
                self._wanted.set()
                return
            answers = assignment.written_answers(cells)
            attempts.record(book, assignment, attempt.sha256, result, answers)
            if book.notebooks()[assignment.name].version != assignment.version:
                self._wanted.set()  # `grader grade` has moved the class on to other checks

    def _keep_up(self) -> None:
        with Gradebook(self.directory, self.course) as watcher:
            seen = watcher.value("PRAGMA data_version")
            self._try(self._round)
            # Start the pool and load the checks now, rather than while a student waits.
            released = {name for name, each in watcher.notebooks().items() if each.released}
            for name in sorted(self.course.assignments.keys() - released):
                self._try(partial(self._pool.prove, self.course.assignments[name]))
            while not self._stopping.is_set():
                self._wanted.wait(self._pause)
                self._wanted.clear()
                latest = watcher.value("PRAGMA data_version")
                if self.problem or latest != seen:
                    seen = latest
                    self._try(self._round)

    def _round(self) -> None:
        wait(list(self._running.values()))  # or they would be graded twice
        with Gradebook(self.directory, self.course) as book:
            try:
                outcome = pipeline.grade_pending(book, self._pool)
            except Refusal:  # as when the checks on disk are no longer those that were loaded
                book.course = Course(self.course.root)
                self._pool.close()
                self.course, self._pool = book.course, pipeline.open_pool(book, *self._settings)
                outcome = pipeline.grade_pending(book, self._pool)
            self.problem = "\n".join(outcome.faults)
            start = time.thread_time()
            views.write(book)
            self._pause = max(ROUND, (time.thread_time() - start) / VIEWS_SHARE)

    def _try(self, job: Callable[[], None]) -> None:
        """Whatever fails, the site goes on taking uploads, and the next round tries again."""
        try:
            if not self._stopping.is_set():
                job()
        except Exception as error:
            if not self._stopping.is_set() and self.problem != str(error):
                self.problem = str(error)
                log.error("Grading is held up: %r", self.problem)
