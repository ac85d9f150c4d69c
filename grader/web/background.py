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
from grader.gradebook import Attempt, Gradebook, editions, findings, notebooks, renamed
from grader.reports import views
from grader.software import installed_software

ROUND = 20  # seconds, at the least
VIEWS_SHARE = 0.05  # of the time. Writing a very large class's files slows every page meanwhile
PATIENCE = 3  # seconds for which a page waits for a result, to spare the reader a reload
MAX_WAITING = 6  # pages; the server's other threads stay free for uploads

log = logging.getLogger(__name__)


class BackgroundGrader:
    """The site's grading pool, and the threads that feed it. Use it as a context manager."""

    def __init__(self, book: Gradebook, jobs: int | None = None, unconfined: bool = False) -> None:
        self.directory, self.course = book.directory, book.course
        self.problem = ""  # why the last round failed, for staff
        self._pause: float = ROUND
        self._settings = jobs, unconfined
        self._versions = installed_software()
        self._pool = pipeline.open_pool(book, *self._settings)
        self._threads = ThreadPoolExecutor(self._pool.jobs)
        self._running: dict[int, Future[None]] = {}
        self._seats = threading.Semaphore(MAX_WAITING)
        self._stopping, self._wanted = threading.Event(), threading.Event()
        self._edits_wanted = threading.Event()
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
        """Begin grading an upload."""
        if attempt.status == "pending":
            future = self._threads.submit(self._try, partial(self._grade, attempt))
            self._running[attempt.id] = future
            future.add_done_callback(lambda _: self._running.pop(attempt.id, None))

    def take_edits(self) -> None:
        """Begin a round that takes up what the teacher has changed in the course."""
        self._edits_wanted.set()
        self._wanted.set()

    def wait_for(self, attempt: int) -> None:
        """Wait a moment for an attempt's result, unless too many pages are waiting already."""
        future = self._running.get(attempt)
        if future and self._seats.acquire(blocking=False):
            wait([future], PATIENCE)
            self._seats.release()

    def _grade(self, attempt: Attempt) -> None:
        with Gradebook(self.directory, self.course) as book:
            if not pipeline.grade_one(book, self._pool, self._versions, attempt.id):
                self._wanted.set()

    def _keep_up(self) -> None:
        with Gradebook(self.directory, self.course) as watcher:
            seen = watcher.change_counter()
            self._try(partial(self._round, take_edits=True))
            self._try(partial(self._warm_up, watcher))
            while not self._stopping.is_set():
                self._wanted.wait(self._pause)
                self._wanted.clear()
                latest = watcher.change_counter()
                if (take_edits := self._edits_wanted.is_set()) or self.problem or latest != seen:
                    seen = latest
                    self._edits_wanted.clear()
                    self._try(partial(self._round, take_edits))

    def _warm_up(self, book: Gradebook) -> None:
        """Start the pool and load the open notebooks' checks now, not while a student waits."""
        self._pool.start()
        for notebook in notebooks.that_are_set(book):
            if not notebook.released and (notebook.edition or notebook.grading is None):
                assignment = notebooks.edition_of(book, notebook)
                assert assignment
                self._pool.prove(editions.load(book, editions.store(book, assignment)))

    def _round(self, take_edits: bool) -> None:
        wait(list(self._running.values()))  # or they would be graded twice
        with Gradebook(self.directory) as book:
            if (versions := installed_software()) != self._versions:
                self._pool.close()  # its processes have the old libraries loaded
                self._pool, self._versions = pipeline.open_pool(book, *self._settings), versions
            renamed.follow(book)
            findings.reread_unrecognised(book)
            summary = pipeline.grade_pending(book, self._pool, versions, take_edits=take_edits)
            self.course = book.course
            self.problem = "\n".join([*summary.refusals, *summary.faults])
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
