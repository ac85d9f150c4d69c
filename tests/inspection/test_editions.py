import pytest

from grader.inspection import inspect_hand_in
from tests.inspection.samples import OPTIONS, File, marked

SHUFFLED = "- **(a)** It does not change.\n- **(b)** It rises.\n- **(c)** It falls below 2."
TYPO = ("often agree", "ofteb agree")
NEW_STEP = {
    "new_task": ("markdown", "## 2. A total\n\nAdd up the values, and keep the result."),
    "total": ("code", marked("total = sum(values)") + '\n\ncheck("total")'),
}


@pytest.fixture(params=["stored", "never seen"])
def listed(request, homework):
    earlier = [homework] if request.param == "stored" else []
    return lambda new, file: inspect_hand_in(new, file.data, {}, earlier).other_edition


@pytest.mark.parametrize(
    "changes",
    [
        [(OPTIONS, SHUFFLED), ('"a"', '"b"')],
        [("You add 1 to", "You subtract 1 from"), ('"a"', '"b"')],
        [("below 2", "below 3")],
        [("does not change", "does change")],
        [(OPTIONS, "- **(a)** Left.\n- **(b)** Right.\n- **(c)** Up."), ("You add 1", "Negate")],
    ],
)
def test_a_concept_question_that_is_stated_differently_is_listed(edition, file, listed, changes):
    assert listed(edition(*changes), file) == ["shifted"]
    assert listed(edition(*changes), file.append("concept", "\n\nMy note.")) == ["shifted"]


def test_an_exercise_that_the_file_never_had_is_listed(edition, file, listed):
    assert listed(edition(**NEW_STEP), file) == ["total"]


def test_a_function_that_is_now_set_differently_is_listed(edition, file, listed):
    new = edition(("first", "last"), ("values[:n]", "values[-n:]"))
    assert listed(new, file) == ["mean"]


def test_an_old_kit_is_listed_even_without_the_questions_text(homework, edition, listed):
    new = edition((OPTIONS, SHUFFLED), ('"a"', '"b"'))
    assert listed(new, File(homework).delete("concept")) == ["shifted"]


def test_a_ban_that_the_kit_did_not_state_is_listed_for_those_who_break_it(
    homework, edition, listed
):
    new = edition()
    options = {"shifted": {"choices": ["a", "b", "c"]}, "mean": {"ban": ["numpy.average"]}}
    new.checks_path.write_text(f"EXERCISES = {options}")
    assert listed(new, File(homework)) == []
    for kit, names in ((homework, ["mean"]), (new, [])):
        file = File(kit).replace("sum(values[:n]) / n", "np.average(values[:n])")
        assert listed(new, file) == names


def test_options_pasted_from_another_kit_are_listed(homework, file):
    found = inspect_hand_in(homework, file.replace(OPTIONS, SHUFFLED).data, {})
    assert found.other_edition == ["shifted"]


STUDENTS = {
    "nothing": lambda f: f,
    "notes": lambda f: f.replace("It rises.", "It rises. <- yes, not (b)").add(
        "concept", "markdown", "## My notes\n\nNot c."
    ),
    "emphasis": lambda f: f.replace("It falls below 2.", "~~It falls below 2~~"),
    "no lecture": lambda f: f.delete("title", "lecture", "task", "summary"),
    "a docstring": lambda f: f.replace("The sum of the first n values, divided by n.", "Mine."),
    "parameters": lambda f: f.replace("def mean(values, n)", "def mean(xs: list[int], n, k=0)"),
    "a cell deleted": lambda f: f.delete("mean"),
}
TEACHERS = {
    "nothing": [],
    "a typo elsewhere": [TYPO],
    "a typo in the question": [("each value", "each valeu")],
    "a wrong key": [('"a"', '"c"')],
    "a wrong solution": [("sum(values[:n]) / n", "sum(values[:n]) / max(n, 1)")],
    "a hint": [("few values.", "few values.\n\n<details>Use `sum`.</details>")],
}


@pytest.mark.parametrize("teacher", TEACHERS)
def test_ordinary_edits_list_nothing(edition, file, listed, teacher):
    new = edition(*TEACHERS[teacher])
    assert [name for name, edit in STUDENTS.items() if listed(new, edit(file.copy()))] == []


@pytest.mark.parametrize(
    ("change", "affected"),
    [
        (("3, 40]", "3, 50]"), ["counts", "total"]),
        (("'Value'", "'Size'"), []),
        (("import check", "import check, ready"), []),
    ],
)
def test_an_edit_of_given_code_is_traced_to_the_answers_that_use_it(edition, change, affected):
    old, new = edition(**NEW_STEP), edition(change, **NEW_STEP)
    found = inspect_hand_in(new, File(old).data, {}, [old])
    assert (found.other_inputs, found.other_edition) == (affected, [])
    assert inspect_hand_in(new, File(new).data, {}, [old]).other_inputs == []
