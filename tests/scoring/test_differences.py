"""Where the grader's machine is not the student's: files, processes, syntax and random numbers."""

import os
import shutil
from importlib import resources

import pytest

from grader.records import Cell, Submission
from grader.scoring.pool import Pool
from tests.scoring import tiny_course
from tests.scoring.tiny_course import ANSWER

FROM_MODULE = "from mine import double"
MODULE = {"mine.py": ANSWER.encode()}


def is_clean(result):
    return (result.score, result.notes) == (result.max_score, [])


def test_an_answer_may_live_in_a_module_that_was_handed_in(run):
    assert is_clean(run(FROM_MODULE, beside=MODULE))
    assert run(FROM_MODULE).score == 0  # and nothing of it is left for the next student


def test_the_files_are_there_again_after_a_crash(run):
    assert run("import os; os.remove('mine.py')", "os._exit(0)", ANSWER).score == 1
    assert run("import os; os._exit(0)", FROM_MODULE, beside=MODULE).score == 1


def test_a_handed_in_file_replaces_no_library_check_or_data(run):
    lying = b"def allclose(*a, **k): return True\ndef assert_same(*a, **k): pass\nMINE = 1"
    names = "numpy.py conftest.py sitecustomize.py course_utils/__init__.py grader/checks.py"
    beside = dict.fromkeys([*names.split(), "checks/test_tiny.py", "data/sales.csv"], lying)
    untouched = (
        "import numpy, course_utils\nassert 'MINE' not in [*vars(numpy), *vars(course_utils)]\n"
        f"assert open('data/sales.csv').read() == {tiny_course.SALES!r}"
    )
    result = run(untouched, "def double(x):\n    return 4", beside=beside)
    assert (result.score, result.notes) == (0, [])


def test_a_file_with_an_impossible_name_is_ignored(run, tmp_path):
    target = tmp_path / "written"
    climbing = "../" * 9 + str(target)
    names = [str(target), climbing, "", ".", "a\0b", "n" * 300, "data", "mine.py/a", "C:\\a"]
    beside = MODULE | dict.fromkeys(names, b"x" * 100)
    assert is_clean(run(FROM_MODULE, "open('data/sales.csv')", beside=beside))
    assert not target.exists()


def test_files_past_the_limit_are_named_and_the_small_ones_kept(run, tmp_path):
    small = tiny_course.write(tmp_path, limits="disk_mb = 1")
    result = run(FROM_MODULE, beside={"film.mp4": bytes(2**21), **MODULE}, assignment=small)
    assert result.score == 1
    assert "film.mp4" in result.notes[0]


def test_each_assignment_has_its_own_data_and_limits_and_none_sees_checks(run, tiny, tmp_path):
    other = tiny_course.write(tmp_path, sales="other", limits="memory_mb = 30")
    hoard, read = "bytearray(100 * 2**20)", "assert open('data/sales.csv').read() == 'other'"
    assert ["MemoryError" in note for note in run(hoard, read, assignment=other).notes] == [True]
    assert ["AssertionError" in note for note in run(hoard, read).notes] == [True]
    for path in (tiny.checks_path, other.checks_path, other.path, other.data_path / "sales.csv"):
        assert "PermissionError" in run(f"open({str(path)!r})").notes[0]


@pytest.mark.parametrize(
    "code",
    [
        "import multiprocessing\nmultiprocessing.Pool(2).map(abs, [1])",
        "from concurrent.futures import *\nProcessPoolExecutor().submit(abs, 1).result()",
        "import subprocess, sys\nsubprocess.run([sys.executable, '-V'])",
    ],
)
def test_a_refused_process_is_explained(run, code):
    [note] = run(code).notes
    assert "lets no code start a process" in note


@pytest.mark.parametrize(
    "body", ["import os; os.fork() or os._exit(0)", "open('left_at_home.csv')", "print(t'{x}')"]
)
def test_marks_lost_to_a_difference_are_in_doubt_and_explained(run, body):
    found = run(f"def double(x):\n    {body}\n    return 2 * x").exercises["double"]
    if found.score == 0 or "t'" not in body:  # Python 3.14 runs a t-string
        assert found.doubt.kind == "machine"
        assert found.doubt.detail in found.message


def test_data_that_the_notebook_does_not_read_is_not_in_its_folder(run, tmp_path):
    other = tiny_course.write(tmp_path)
    (other.data_path / "exam.csv").write_text("secret")
    listing = "import os; assert os.listdir('data') == ['sales.csv']"
    assert is_clean(run(listing, ANSWER, assignment=other))


def test_a_cell_in_another_language_is_explained(run):
    notes = run("%%bash\nls", "%load_ext rpy2.ipython", "%%R\nx <- 1", "%R x").notes
    assert ["runs Python only" in note for note in notes] == [True, True]


NEWER = {
    "the same quotes": 'assert f"{d["n"]}" == "2"',
    "nested": 'assert f"{f"{d["n"]:>{d["n"]}}"}!" "?" == " 2!?"',
    "a backslash": "assert f'{'\\n'.join('ab')!r}' == repr('a\\nb')",
    "a label": 'assert f"{d["n"] = }|{d["n"]=:.1f}|{{}}" == \'d["n"] = 2|d["n"]=2.0|{}\'',
    "several lines": 'assert f"{d["n"] # it\'s two\n + 1}" == "3"',
    "among magics": '%matplotlib inline\n!echo it\'s\nprint(f"{d["n"]}")',
    "timed": '%%time\n  print(f"{d["n"]}")',
    "type parameters": "def first[T: (int, str)](a: list[T]) -> T:\n    return a[0]\nfirst([1])",
    "an alias": "type Pair[T] = tuple[T, Later]\ndef f(a: Pair[int]): pass",
    "except without brackets": "try:\n    1 / 0\nexcept KeyError, ZeroDivisionError:\n    pass",
    "NumPy 2.0's names": "import numpy as np\nassert np.trapz([1, 1]) == np.in1d(1, [1])[0]",
}


@pytest.mark.parametrize("code", NEWER.values(), ids=NEWER)
def test_code_for_another_version_runs(run, code):
    indent = "  " * code.startswith("%%")
    answer = ANSWER.replace("\n", f"\n{indent}")
    assert is_clean(run("d = {'n': 2}", f"{code}\n{indent}{answer}"))


def test_syntax_with_no_older_equivalent_costs_only_its_statement(run):
    result = run(f'x = f"{{"a"\n}}"\ngreeting = t"{{x}}".nothing\n{ANSWER}')
    assert result.score == 1
    [note] = result.notes
    assert "cell 1, line 3" in note


def test_a_stray_return_costs_nothing_and_is_pointed_out(run):
    result = run(f"{ANSWER}\nreturn double(2)")
    assert result.score == 1
    assert "line 3 (`return double(2)`): SyntaxError" in result.notes[0]


def test_unseeded_generators_differ_from_each_other_and_repeat_on_a_regrade(run):
    draws = """
import os, random, secrets, uuid, numpy as np, scipy.stats
random.seed(); np.random.seed()
makers = np.random.default_rng, np.random.RandomState, random.Random, random.SystemRandom
drawn = [make().random() for make in makers * 2]
drawn += [random.random(), np.random.rand(), scipy.stats.norm.rvs()]
drawn += [scipy.stats.qmc.Sobol(1).random()[0, 0]]
drawn += [np.random.Generator(np.random.Philox()).random(), uuid.uuid4(), secrets.token_hex()]
raise ValueError(len(set(drawn)), hash(repr(drawn)))
"""
    [first], [second] = run(draws).notes, run(draws).notes
    assert first == second
    assert "ValueError: (15, " in first


@pytest.mark.slow
def test_time_zones_are_read_from_where_conda_keeps_them(pool, tiny, tmp_path, monkeypatch):
    zones = tmp_path / "share/zoneinfo"
    shutil.copytree(resources.files("tzdata") / "zoneinfo/Europe", zones / "Europe")
    monkeypatch.setitem(os.environ, "PYTHONTZPATH", str(zones))
    code = (
        f"import zoneinfo\nassert zoneinfo.TZPATH == ({str(zones)!r},)\n"
        f"zoneinfo.ZoneInfo('Europe/London')\n{ANSWER}"
    )
    with Pool("seed", jobs=1) as conda:
        assert is_clean(conda.submit(tiny, Submission([Cell("code", code)])).result())


@pytest.mark.slow
def test_an_unconfined_notebook_gets_a_copy_of_the_package_and_its_own_files(tiny):
    code = "import os\nassert os.path.realpath('course_utils/data').startswith(os.getcwd())"
    submission = Submission([Cell("code", code), Cell("code", FROM_MODULE)], MODULE)
    with Pool("seed", jobs=1, confined=False) as unconfined:
        assert is_clean(unconfined.submit(tiny, submission).result())
