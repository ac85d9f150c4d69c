"""The grading folder: its database, its secret seed, its late policy and its course."""

import hashlib
import secrets
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from grader.course import Course
from grader.course.folder import BUNDLED
from grader.errors import Refusal
from grader.files import replacing
from grader.gradebook import editions
from grader.gradebook.database import FORMAT, Damaged, Database, create_database
from grader.gradebook.home import POLICY_FILE, Home
from grader.gradebook.policy import Policy, parse_policy

FILE = "gradebook.sqlite"
OVERWRITTEN = {"editions", "feedback", "grades.csv", "index.html", "results.json"}


class Gradebook(Database):
    """A term's grading folder. It is complete in itself: a copy gives the same grades anywhere.

    Opening is cheap, so give each thread or request its own. The modules of this package read and
    change it:

        with Gradebook(Path("grading")) as book:
            for grade in class_grades(book, "03_logistic_likelihood"):
                print(grade.student, grade.total)

    directory: the folder.
    create: start a gradebook if there is none, for the course in the current folder.
    course: the result of an earlier `book.course`, to spare reading the masters again.
    """

    def __init__(self, directory: Path, course: Course | None = None, *, create: bool = False):
        self.directory = directory
        self.upgrade_notice = ""  # what to tell the teacher, if opening it was an upgrade
        if course:
            self.course = course
        if not create and not (directory / FILE).exists():
            raise Refusal(
                f"There is no gradebook in {directory}. "
                "Start one with `grader grade PATH`, or name its folder with --dir."
            )
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(directory / ".open.lock"):  # two first runs must agree on one seed
            if not (directory / FILE).exists():
                _furnish(directory)
            super().__init__(directory / FILE)
            try:
                if self.format < FORMAT:
                    from grader.gradebook.migrations import upgrade  # it uses this class

                    self.upgrade_notice = upgrade(self)
                if self.setting("home", Home) is None:
                    self.tie_to(Course.find().root)
                if course and {*self.column("SELECT name FROM notebooks")} - {*course.assignments}:
                    self.forget_course()  # a master was added or renamed since that reading
            except BaseException:
                self.close()
                raise

    @property
    def home(self) -> Home:
        """Where the gradebook and its course were last known to be."""
        home = self.setting("home", Home)
        assert home
        return home

    @property
    def has_moved(self) -> bool:
        """Whether the folder has been copied or moved. If so, it reads no course until `settle`."""
        return self.home.folder != str(self.directory.resolve())

    def tie_to(self, course: Path) -> None:
        """Make the course at this root the one whose edits the gradebook takes up."""
        self.store_setting("home", Home.of(self.directory.resolve(), course))
        self.forget_course()

    def settle(self) -> None:
        """Locate the course again after a move. Refuses if the current folder holds another."""
        folder, home, here = self.directory.resolve(), self.home, Course.find()
        found = home.find_course(folder)
        if not here.bundled and here.root != found:
            owner = f"the course in {home.course}" if home.course else "the packaged course"
            raise Refusal(
                f"The gradebook in {self.directory} belongs to {owner}, not to the one in "
                f"{here.root}. Use another --dir, or move it with `grader adopt`."
            )
        if self.has_moved and found:
            new = Home.of(folder, found)
            # A course.toml that merely lies beside a copy may be another class's.
            if new.course is None and _text_of(new.policy) not in (None, self.policy.text):
                new = Home(new.folder, None, None)
            self.store_setting("home", new)
            self.forget_course()

    @cached_property
    def source(self) -> Course | None:
        """The gradebook's course on disk, or None if it cannot be found from here."""
        home = self.home
        if home.course is None:
            return Course(BUNDLED)
        root = Path(home.course)
        return Course(root) if not self.has_moved and (root / "solutions").is_dir() else None

    @cached_property
    def course(self) -> Course:
        """The notebooks that can be handed in, each as it will next be graded.

        A teacher's own course is read from disk. Of the packaged course, and of one that is out of
        reach, the editions that the gradebook holds come first.
        """
        course = Course(self.source.root if self.source else editions.folder_of(self))
        stored = editions.published(self)
        if self.home.course is None:
            course.assignments = course.assignments | stored
        else:
            course.assignments = dict(sorted((stored | course.assignments).items()))
        return course

    def forget_course(self) -> None:
        """Read the course afresh when it is next needed."""
        self.__dict__.pop("source", None)
        self.__dict__.pop("course", None)

    def notebook_name(self, start: str) -> str:
        """The full name of the notebook that this name, start of a name or path means."""
        known = {*self.column("SELECT name FROM notebooks"), *self.course.assignments}
        stem = Path(start).name.removesuffix(".ipynb")
        fitting = [stem] if stem in known else [name for name in known if name.startswith(stem)]
        if len(fitting) != 1:
            choices = ", ".join(sorted(fitting or known)) or "none"
            raise Refusal(f"{start!r} does not name one notebook. The choices are: {choices}.")
        return fitting[0]

    @cached_property
    def policy(self) -> Policy:
        """The deadlines and late policy, as they were last read from course.toml."""
        return self.setting("policy", Policy) or Policy()

    @property
    def follows_policy_file(self) -> bool:
        """Whether the gradebook has a course.toml from which it rereads its deadlines."""
        return not self.has_moved and _text_of(self.home.policy) is not None

    def read_policy(self) -> None:
        """Take up any edit of course.toml. If the file has a slip or is gone, nothing changes."""
        home = self.home
        text = None if self.has_moved else _text_of(home.policy)
        if text is None or text == self.policy.text:
            return
        in_course = home.course is not None or home.policy == str(BUNDLED / POLICY_FILE)
        try:
            self.policy = parse_policy(text, self.notebook_name, limits_apply=in_course)
        except Refusal as slip:
            raise Refusal(f"{home.policy}: {slip}") from slip
        self.store_setting("policy", self.policy)

    @property
    def seed(self) -> str:
        """The secret from which the hidden checks' inputs are drawn."""
        return self.verify_seed()

    def verify_seed(self) -> str:
        """Read the seed, and refuse if it is not the one that the class was graded with."""
        path = self.directory / "seed"
        if not path.exists():
            raise Refusal(f"{path} is gone, and the checks' inputs come from it. Restore it.")
        seed = path.read_text(encoding="utf-8", errors="replace").strip()
        if not seed:
            raise Damaged(path, "it is empty")
        if self.setting("seed", str) not in (None, _digest(seed)):
            raise Damaged(path, "it is not the seed that this class was graded with")
        return seed

    def fix_seed(self) -> None:
        """Store the seed's digest, so that a different seed file is refused from now on."""
        if self.setting("seed", str) is None:
            self.store_setting("seed", _digest(self.seed))


def _digest(seed: str) -> str:
    return hashlib.sha256(seed.encode()).hexdigest()


def _text_of(path: str | None) -> str | None:
    if path is None or not Path(path).is_file():
        return None
    return Path(path).read_text(encoding="utf-8-sig", errors="replace")


def _furnish(directory: Path) -> None:
    theirs = {path.name for path in directory.glob("[!.]*")} - {"seed"}
    if clashes := sorted(theirs & OVERWRITTEN):
        raise Refusal(f"Grading would overwrite {directory / clashes[0]}. Use another --dir.")
    files = {"seed": secrets.token_hex(16)}
    if not theirs:  # a folder that has other uses keeps its mode, and its place in git
        directory.chmod(0o700)
        files[".gitignore"] = "*"
    for name, text in files.items():
        if not (directory / name).exists():
            with replacing(directory / name, durable=True) as file:
                file.write(text + "\n")
    create_database(directory / FILE)
