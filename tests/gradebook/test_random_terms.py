"""Random terms, played through the real commands and compared with a plain model of the rules."""

import inspect
import math
import random
import shutil
import tempfile
from contextlib import chdir
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from tests.gradebook import tiny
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

# How each argument of an event is drawn, by its name.
DRAWS = {
    "who": lambda chance: chance.choice(list(NAMES)),
    "stray": lambda chance: chance.choice(list(NAMES)),
    "notebook": lambda chance: chance.choice([DOUBLE, HALVE]),
    "answer": lambda chance: chance.randint(0, 3),
    "day": lambda chance: chance.randint(1, 12),
    "total": lambda chance: chance.randint(0, 2),
    "content": lambda chance: chance.choice([b"{", b"%PDF"]),
    "ids": lambda chance: some_people(chance, 2),
    "sent": lambda chance: {who: chance.randint(0, 3) for who in some_people(chance, 1)},
    "most_sent": lambda chance: {who: chance.randint(0, 3) for who in some_people(chance, 3)},
}
EVENTS = []


def some_people(chance, least):
    return chance.sample(list(NAMES), chance.randint(least, len(NAMES)))


def event(method):
    EVENTS.append(method)
    return method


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


class Term:
    def __init__(self, teacher):
        self.root = teacher.root
        self.teacher, self.model = teacher, Model()
        self.now, self.files = START, 0
        self.exported, self.staff_acted = {}, False
        self.write_policy()
        self.teacher("grade", "--notebook", "01", *self.roster(NAMES))
        self.teacher.lists(self.listing(NAMES), "everyone.csv")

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

    @event
    def upload(self, who, notebook, answer):
        content, time = self.hand_in(who, notebook, answer)
        self.teacher.uploads(who, content, f"{time}Z")

    @event
    def blackboard_download_with_a_stray_file(self, notebook, most_sent, stray):
        files = {}
        for who, answer in most_sent.items():
            content, time = self.hand_in(who, notebook, answer)
            files[tiny.blackboard(who, time)] = content
            if who == stray:
                other = self.file(HALVE if notebook == DOUBLE else DOUBLE, answer)
                files[tiny.blackboard(who, time, "old.ipynb")] = other
        self.teacher.downloads(files)

    @event
    def moodle_download(self, notebook, sent):
        files, times = {}, {}
        for who, answer in sent.items():
            name = tiny.moodle(NAMES[who], MOODLE[notebook][who])
            files[name], times[who] = self.hand_in(who, notebook, answer)
        rows = [(MOODLE[notebook][who], name, times.get(who)) for who, name in NAMES.items()]
        self.teacher.downloads(files, *self.teacher.lists(tiny.worksheet(*rows), "worksheet.csv"))

    @event
    def file_sent_by_email(self, who, notebook, answer):
        Path("homework.ipynb").write_bytes(self.hand_in(who, notebook, answer, timed=False)[0])
        assert "grader match homework" in self.teacher("grade", "homework.ipynb")
        self.teacher("match", "homework", who)

    @event
    def damaged_upload(self, who, content):
        self.now += timedelta(hours=1)
        self.teacher.uploads(who, content, f"{self.now.isoformat()}Z")

    @event
    def students_leave_and_come_back(self, ids):
        self.teacher("grade", *self.roster(ids))
        self.no_grade_differs_from_the_model()
        self.teacher("grade", *self.roster(NAMES))

    @event
    def move_deadline(self, notebook, day):
        self.model.deadlines[notebook] = START + timedelta(day)
        self.write_policy()
        self.teacher("grade")
        self.staff_acted = True

    @event
    def extend(self, who, notebook, day):
        until = START + timedelta(day)
        allowed = until > self.model.deadlines[notebook]
        self.teacher("extend", notebook, who, until.isoformat(), status=0 if allowed else 1)
        if allowed:
            # Only putting a shorter extension in place of a longer one may lower a grade.
            self.staff_acted = until < self.model.extensions.get((who, notebook), START)
            self.model.extensions[who, notebook] = until

    @event
    def override_total(self, who, notebook, total):
        self.teacher("override", notebook, who, "total", total, "--reason", "Agreed")
        # Without its written question, the first notebook is out of 6 rather than 10.
        self.model.totals[who, notebook] = round(total * (0.6 if notebook == DOUBLE else 1), 2)
        self.staff_acted = True

    @event
    def fix_a_check(self):
        if not self.model.strict:
            tiny.tighten_checks(self.root)
        self.teacher("grade")
        self.staff_acted, self.model.strict = not self.model.strict, True

    @event
    def copy_the_folder_elsewhere(self):
        with tempfile.TemporaryDirectory() as elsewhere, chdir(elsewhere):
            shutil.copytree(self.root / "grading", "grading")
            self.no_grade_differs_from_the_model()

    def export(self, notebook):
        expected = {who: self.model.grade(who, notebook) for who in NAMES}
        if set(expected.values()) == {None}:
            return expected, expected
        return self.teacher.exports(notebook, "--auto-only", into="everyone.csv"), expected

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


SEEDS = [*range(4), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 40))]


@pytest.mark.parametrize("seed", SEEDS)
def test_no_grade_falls_in_silence_or_lands_in_another_row(teacher, seed):
    chance, term = random.Random(seed), Term(teacher)
    for happen in chance.choices(EVENTS, k=20):
        names = list(inspect.signature(happen).parameters)[1:]
        arguments = {name: DRAWS[name](chance) for name in names}
        print(happen.__name__, arguments)  # the story so far, shown if it fails
        happen(term, **arguments)
        term.no_grade_differs_from_the_model()
