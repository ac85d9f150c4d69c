"""Random terms, played through the real commands and compared with a plain model of the rules."""

import math
import shutil
import tempfile
from contextlib import ExitStack, chdir
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from tests.gradebook import tiny
from tests.gradebook.conftest import Teacher
from tests.gradebook.tiny import DOUBLE, HALVE

NAMES = {"301": "Ada Alder", "302": "Bob Birch", "303": "Cy Cedar", "304": "Dee Elm"}
# Moodle's numbers are other people's ids on the roster, and differ between the notebooks.
MOODLE = {
    DOUBLE: dict(zip(NAMES, ["302", "303", "304", "301"])),
    HALVE: dict(zip(NAMES, ["303", "304", "301", "302"])),
}
ANSWERS = {
    DOUBLE: [{}, {"double": "x * x"}, {"triple": "0"}, {"double": "0"}],
    HALVE: [{}, {}, {"halve": "0"}, {"halve": "0", "negate": "0"}],
}
START = datetime(2026, 10, 1)

people = st.sampled_from(list(NAMES))
notebooks = st.sampled_from([DOUBLE, HALVE])
answers = st.integers(0, 3)
days = st.integers(1, 12)


@dataclass
class Sent:
    answers: dict
    time: datetime | None


class Model:
    """The rules, with none of the gradebook's machinery."""

    def __init__(self):
        self.sent = {(who, notebook): [] for who in NAMES for notebook in MOODLE}
        self.deadlines = {DOUBLE: START + timedelta(3), HALVE: START + timedelta(6)}
        self.extensions, self.totals = {}, {}
        self.strict = False

    def score(self, notebook, sent):
        wrong = {name for name, body in sent.answers.items() if self.strict or body != "x * x"}
        exercises = tiny.EXERCISES[notebook]
        return sum(points for name, (_, points) in exercises.items() if name not in wrong)

    def grade(self, who, notebook):
        if (who, notebook) in self.totals:
            return self.totals[who, notebook]
        everything = self.sent[who, notebook]
        latest = max((each.time for each in everything if each.time), default=None)
        contenders = [each for each in everything if each.time in (None, latest)]
        if not contenders:
            return None
        counts = max(reversed(contenders), key=lambda each: self.score(notebook, each))
        due = max(self.deadlines[notebook], self.extensions.get((who, notebook), START))
        late = max(0, math.ceil((counts.time - due) / timedelta(1))) if counts.time else 0
        return round(self.score(notebook, counts) * max(0, 1 - late / 10), 2)


class Term(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.cleanup = ExitStack()
        self.root = Path(self.cleanup.enter_context(tempfile.TemporaryDirectory())) / "course"
        tiny.write_course(self.root)
        self.cleanup.enter_context(chdir(self.root))
        self.teacher, self.model = Teacher(self.root), Model()
        self.now, self.files = START, 0
        self.exported, self.staff_acted = {}, False
        self.write_policy()
        self.teacher("grade", "--notebook", "01", *self.roster(NAMES))
        self.teacher.lists(self.listing(NAMES), "everyone.csv")

    def teardown(self):
        self.cleanup.close()

    def listing(self, ids):
        return "id,name\n" + "".join(f"{id},{NAMES[id]}\n" for id in ids)

    def roster(self, ids):
        return self.teacher.lists(self.listing(ids))

    def write_policy(self):
        dates = "".join(f'"{nb}" = {due.isoformat()}\n' for nb, due in self.model.deadlines.items())
        self.teacher.sets(f'timezone = "UTC"\n[deadlines]\n{dates}[late]\npercent_per_day = 10\n')

    def file(self, notebook, answer):
        self.files += 1
        return tiny.work(self.files, notebook, **ANSWERS[notebook][answer])

    def hand_in(self, who, notebook, answer, timed=True):
        self.now += timedelta(hours=11)
        sent = Sent(ANSWERS[notebook][answer], self.now if timed else None)
        self.model.sent[who, notebook].append(sent)
        return self.file(notebook, answer), self.now.isoformat(timespec="minutes")

    @rule(who=people, notebook=notebooks, answer=answers)
    def upload(self, who, notebook, answer):
        content, time = self.hand_in(who, notebook, answer)
        self.teacher.uploads(who, content, f"{time}Z")

    @rule(notebook=notebooks, sent=st.dictionaries(people, answers, min_size=3), stray=people)
    def blackboard_download_with_a_stray_file(self, notebook, sent, stray):
        files = {}
        for who, answer in sent.items():
            content, time = self.hand_in(who, notebook, answer)
            files[tiny.blackboard(who, time)] = content
            if who == stray:
                other = self.file(HALVE if notebook == DOUBLE else DOUBLE, answer)
                files[tiny.blackboard(who, time, "old.ipynb")] = other
        self.teacher.downloads(files)

    @rule(notebook=notebooks, sent=st.dictionaries(people, answers, min_size=1))
    def moodle_download(self, notebook, sent):
        files, times = {}, {}
        for who, answer in sent.items():
            name = tiny.moodle(NAMES[who], MOODLE[notebook][who])
            files[name], times[who] = self.hand_in(who, notebook, answer)
        rows = [(MOODLE[notebook][who], name, times.get(who)) for who, name in NAMES.items()]
        self.teacher.downloads(files, *self.teacher.lists(tiny.worksheet(*rows), "worksheet.csv"))

    @rule(who=people, notebook=notebooks, answer=answers)
    def file_sent_by_email(self, who, notebook, answer):
        Path("homework.ipynb").write_bytes(self.hand_in(who, notebook, answer, timed=False)[0])
        assert "grader match homework" in self.teacher("grade", "homework.ipynb")
        self.teacher("match", "homework", who)

    @rule(who=people, content=st.sampled_from([b"{", b"%PDF"]))
    def damaged_upload(self, who, content):
        self.now += timedelta(hours=1)
        self.teacher.uploads(who, content, f"{self.now.isoformat()}Z")

    @rule(ids=st.lists(people, min_size=2, unique=True))
    def students_leave_and_come_back(self, ids):
        self.teacher("grade", *self.roster(ids))
        self.no_grade_differs_from_the_model()
        self.teacher("grade", *self.roster(NAMES))

    @rule(notebook=notebooks, day=days)
    def move_deadline(self, notebook, day):
        self.model.deadlines[notebook] = START + timedelta(day)
        self.write_policy()
        self.teacher("grade")
        self.staff_acted = True

    @rule(who=people, notebook=notebooks, day=days)
    def extend(self, who, notebook, day):
        until = START + timedelta(day)
        allowed = until > self.model.deadlines[notebook]
        self.teacher("extend", notebook, who, until.isoformat(), status=0 if allowed else 1)
        if allowed:
            # Only putting a shorter extension in place of a longer one may lower a grade.
            self.staff_acted = until < self.model.extensions.get((who, notebook), START)
            self.model.extensions[who, notebook] = until

    @rule(who=people, notebook=notebooks, total=st.integers(0, 2))
    def override_total(self, who, notebook, total):
        self.teacher("override", notebook, who, "total", total, "--reason", "Agreed")
        # Without its written question, the first notebook is out of 6 rather than 10.
        self.model.totals[who, notebook] = round(total * (0.6 if notebook == DOUBLE else 1), 2)
        self.staff_acted = True

    @rule()
    def fix_a_check(self):
        if not self.model.strict:
            tiny.tighten_checks(self.root)
        self.teacher("grade")
        self.staff_acted, self.model.strict = not self.model.strict, True

    @rule()
    def copy_the_folder_elsewhere(self):
        with tempfile.TemporaryDirectory() as elsewhere, chdir(elsewhere):
            shutil.copytree(self.root / "grading", "grading")
            self.no_grade_differs_from_the_model()

    def export(self, notebook):
        expected = {who: self.model.grade(who, notebook) for who in NAMES}
        if set(expected.values()) == {None}:
            return expected, expected
        return self.teacher.exports(notebook, "--auto-only", into="everyone.csv"), expected

    @invariant()
    def no_grade_differs_from_the_model(self):
        for notebook in MOODLE:
            exported, expected = self.export(notebook)
            assert exported == pytest.approx(expected)
            entries = self.teacher.results(notebook).values()
            flags = {entry["roster_id"]: entry["flags"] for entry in entries}
            assert len(flags) == len(entries), "someone has two rows"
            for who, grade in exported.items():
                before = self.exported.get((who, notebook))
                if before is not None and (grade is None or grade < before):
                    assert self.staff_acted or flags[who], f"{who} fell in silence"
                self.exported[who, notebook] = grade
        self.staff_acted = False


@pytest.mark.parametrize("terms", [6, pytest.param(60, marks=pytest.mark.slow)])
def test_no_grade_falls_in_silence_or_lands_in_another_row(reading_pool, terms):
    chosen = settings(
        max_examples=terms,
        stateful_step_count=20,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Term, settings=chosen)
