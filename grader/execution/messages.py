"""What the trusted side and a student's process say to each other. Replies are never trusted."""

from msgspec import Struct

from course_utils.checking.examples import ExampleSet
from course_utils.checking.observe import Outcome
from course_utils.checking.repair.findings import Findings
from course_utils.checking.wire import Tree

OUT_OF_TIME = "OutOfTime"
CRASH = "Crash"
RUN_AWAY = ("MemoryError", OUT_OF_TIME)
# What a call can ask for besides a variable or an attribute. No Python name looks like these.
DRAWN, PRINTED, ARGUMENTS, CLASSES, PICKLED = (
    f"<{word}>" for word in ("drawn", "printed", "arguments", "classes", "pickled")
)

Position = tuple[int, int]  # a cell's number, and the index of a statement in it
END_OF_CELL = 10**9


class CodeCell(Struct, frozen=True):
    """A code cell to be run.

    skippable: it is an illustration, unchanged.
    may_be_play: it is an edited illustration or a plot, where no step is expected.
    is_set_up: it is as it was released, and stands above every step.
    """

    number: int  # among all the notebook's cells, from 1
    source: str
    skippable: bool = False
    may_be_play: bool = False
    is_set_up: bool = False


class Ready(Struct, frozen=True, tag=True):
    """A process's first message."""

    cpu: float  # seconds spent starting up, which are not the student's


class Step(Struct, frozen=True, tag=True):
    """A statement. Sent just before it runs, so that a crash can be placed."""

    cell: int
    index: int
    line: int


class Cause(Struct, frozen=True):
    """An exception behind a failure that may be the machine's doing, and the module it names."""

    error: str
    module: str = ""


class Failure(Struct, frozen=True):
    """A statement that raised: the exception's type and message, and what it was to define."""

    step: Step
    error: str
    detail: str
    binds: list[str] = []
    cause: Cause | None = None


class StepPlan(Struct, frozen=True):
    """Where to look for a step of an analysis, and what to keep of it. See `Exercise`.

    home: the numbers of the first and last cell in which it is expected.
    stub: its cell as it was released.
    inputs: variables to keep as they stood before it, for other versions of it to run on.
    """

    name: str
    variables: list[str]
    watched: list[str]
    needs: list[str]
    is_choice: bool
    draws: bool
    prints: bool
    home: tuple[int, int]
    stub: str
    inputs: list[str] | None = None


class Pin(Struct, frozen=True):
    """Values that take the place of a step's own, from `first` to `last`.

    variables, handed_on: pickles, which only ever travel towards a confined process.
    orders: for a frame or series that keeps its own values, the order in which to put its rows.
    """

    name: str
    first: Position
    last: Position
    variables: dict[str, bytes]
    handed_on: dict[str, bytes] = {}
    orders: dict[str, list[int]] = {}


class CellTest(Struct, frozen=True):
    """How to run a test cell. See `Case`.

    is_first: whether the seed is set before it.
    ignored_stderr: a pattern. Text on standard error that has it does not fail the test.
    """

    kind: str
    output: str
    is_first: bool
    ignored_stderr: str = ""


class Verdict(Struct, frozen=True):
    """How a test cell ended: the exception and its line, if any, or else its last number."""

    error: str = ""
    detail: str = ""
    line: int = 0
    value: float | None = None
    cause: Cause | None = None
    is_numpy: bool = False  # whether `value` was one of NumPy's numbers


class Run(Struct, frozen=True, tag=True):
    """The request to run a notebook.

    functions, variables: the exercises of each kind. options: those of the concept questions.
    avoid: statements that brought an earlier process down.
    stubs, given: the cells that are still as they were released, of exercises and of any kind.
    seconds: the cells that have a time limit of their own.
    draw: the cells whose figures a marker needs.
    watch_figures, watch_text: whether any check reads what is drawn, or what is printed.
    pins, replacements: right steps, and right functions as source, in place of the notebook's.
    has_test_cells: whether it is graded by test cells. Then `tests` are those among `cells`, by
        number, and `seeding` is code to run before each cell.
    """

    cells: list[CodeCell]
    functions: list[str]
    variables: list[str]
    avoid: list[Position]
    options: dict[str, list[str]] = {}
    stubs: list[int] = []
    given: list[int] = []
    steps: list[StepPlan] = []
    seconds: dict[int, float] = {}
    draw: list[int] = []
    watch_figures: bool = False
    watch_text: bool = False
    pins: list[Pin] = []
    replacements: dict[str, str] = {}
    has_test_cells: bool = False
    tests: dict[int, CellTest] = {}
    seeding: str = ""


class Binding(Struct, frozen=True):
    """What was found under an exercise's name.

    versions: how many are worth checking, best first.
    uses: the other exercises that a function mentions.
    unset: the variables that a step left without a value.
    is_typed: whether a step's values are written out rather than computed.
    is_attempted: False if a step was found only where it may be a mere reuse of its names.
    overwritten: what a step's checks read and the student has changed since it was made. If there
        is any, the last version has those as they were made.
    """

    versions: int
    uses: list[str] = []
    unset: list[str] = []
    is_typed: bool = False
    is_attempted: bool = True
    overwritten: list[str] = []


class Ran(Struct, frozen=True, tag=True):
    """The reply to `Run`.

    reordered: cells with a statement that worked only after the rest.
    spans: where each step stands, answered or not.
    figures: PNG files, by cell.
    exhausted: a statement that left no memory to go on with. The run must be made without it.
    verdicts: on the test cells, by number.
    is_repeatable: whether a second run in this process would start as the first one did.
    """

    bindings: dict[str, Binding]
    failures: list[Failure]
    reordered: list[int]
    spans: dict[str, tuple[Position, Position]] = {}
    figures: dict[int, list[bytes]] = {}
    exhausted: Failure | None = None
    verdicts: dict[int, Verdict] = {}
    is_repeatable: bool = False


class Selection(Struct, frozen=True):
    """Which answer is being checked, and under what conditions.

    replacements: earlier exercises, each with its solution's source.
    variant: for the solution's process only, code to run in place of a step's cell.
    """

    exercise: str
    version: int = 0
    ban: tuple[str, ...] = ()
    replacements: tuple[tuple[str, str], ...] = ()
    variant: str = ""


class Call(Struct, frozen=True, tag=True):
    """The request to read a value or to call it."""

    number: int
    selection: Selection
    target: str | int  # a global name or a handle
    attribute: str | None
    arguments: Tree  # (args, kwargs), or None to read the value
    seconds: float | None = None  # the exercise's own time limit


class Search(Struct, frozen=True, tag=True):
    """The request to try edits of an answer that has these outcomes on its public examples."""

    number: int
    selection: Selection
    example_set: ExampleSet
    outcomes: list[Outcome]


class Reply(Struct, frozen=True, tag=True):
    """The reply to `Call`, or with `findings` to `Search`."""

    number: int
    outcome: Outcome
    cause: Cause | None = None
    findings: Findings | None = None


Request = Run | Call | Search
Response = Ready | Step | Ran | Reply
