"""The authors' worked example: an analysis of each student's own sample of the Auto data."""

import json
import random
import shutil
import zipfile

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient

from course_utils import own_sample
from grader.authoring import made_up
from grader.authoring.build import build
from grader.authoring.kit import write_kit
from grader.course import Course
from grader.execution.session import Session
from grader.records import Cell, Submission
from tests.authoring.analyses import NUMPY, five_right_analyses, without_checks, worked
from tests.conftest import ROOT
from tests.scoring.helpers import lost

HOMEWORK = Course(ROOT / "examples/auto_homework").assignment("auto")
ANALYSES = five_right_analyses(HOMEWORK)
MISTAKES = {entry.name: entry for entry in HOMEWORK.catalogue}


@pytest.fixture
def grade(pool):
    return lambda cells, **more: pool.submit(HOMEWORK, Submission(cells, **more)).result()


def variables_of(cells):
    with Session(HOMEWORK, cells) as session:
        return session.namespace


@pytest.mark.parametrize("style", ANALYSES)
def test_differently_written_right_analyses_earn_full_marks(grade, style):
    result = grade(ANALYSES[style])
    assert {each.status for each in result.exercises.values()} == {"correct"}, result
    assert result.notes == []


SLIPS = {
    "mpg01": 'auto["mpg01"] = auto["mpg"] > 28',
    "explore": "plt.hist(auto.weight)",
    "predictors": 'predictors = ["wieght", "year"]',
    "split": "train, test = auto[::2], auto[1::2]",
    "lda": "lda_proba = np.zeros(len(test))",
    "qda": "qda_proba = undefined_name",
    "logistic": "logistic_proba = (",
    "tuning": "cv_errors, best_k = [0.1] * 5, 99",
    "knn": "knn_predicted = None",
    "errors": 'errors = {"LDA": 0.5, "QDA": 0.4, "logistic": 0.3, "KNN": 0.6}',
    "best_method": "best_method = max(errors, key=errors.get)",
}


@pytest.mark.slow
@pytest.mark.parametrize("step", SLIPS)
def test_a_slip_in_any_one_step_costs_that_step_only(grade, step):
    assert list(lost(grade(worked(HOMEWORK, "ann", {step: SLIPS[step]})))) == [step]


@pytest.mark.slow
@pytest.mark.parametrize("step", SLIPS)
def test_so_it_does_without_the_check_lines(grade, step):
    cells = without_checks(worked(HOMEWORK, "ann", {step: SLIPS[step]}))
    assert list(lost(grade(cells))) == [step]


def with_own_working(scaled):
    """Steps 8 and 9, which share the student's own `Z` and `Z_test`."""
    tuning = f"""
scaler = StandardScaler().fit(train[predictors])
Z, Z_test = ({scaled} for rows in (train, test))
y = train["mpg01"]
from sklearn.model_selection import PredefinedSplit, cross_val_predict
cv_errors = [
    np.mean(cross_val_predict(KNeighborsClassifier(k), Z, y, cv=PredefinedSplit(folds)) != y)
    for k in ks
]
best_k = ks[np.argmin(cv_errors)]"""
    knn = "knn_predicted = KNeighborsClassifier(best_k).fit(Z, y).predict(Z_test)"
    return {"tuning": tuning, "knn": knn}


def test_a_step_that_shares_a_slip_in_the_students_own_working_is_flagged(grade):
    result = grade(worked(HOMEWORK, "ann", with_own_working("-rows[['year']]")))
    tuning, knn = result.exercises["tuning"], result.exercises["knn"]
    assert list(lost(result)) == ["tuning", "knn"] and tuning.doubt is None
    assert knn.doubt.kind == "shared_slip" and "`Z`" in knn.message
    assert "falls short" not in knn.message


BELOW = 'df["mpg"] < df["mpg"].median()'
FROM_DF = 'train, test = df[df["year"] % 2 == 0], df[df["year"] % 2 == 1]'


@pytest.mark.parametrize(
    "code",
    [
        f'df = auto\ndf["mpg01"] = {BELOW}',
        f"df = auto\ndf = df.assign(mpg01={BELOW})\nauto = df",
        f'df = auto.copy()\ndf["mpg01"] = {BELOW}\nauto["mpg01"] = df["mpg01"]',
    ],
)
def test_a_slip_in_a_frame_that_has_another_name_costs_one_step(grade, code):
    cells = worked(HOMEWORK, "ann", {"mpg01": code, "split": FROM_DF})
    assert list(lost(grade(cells))) == ["mpg01"]


def with_lda_kept_in(place, setting=None):
    """A slip in `lda`, whose result the student keeps in a place of their own and reads from it."""
    lda = f"""kept = {{}}
fitted = LinearDiscriminantAnalysis().fit(train[predictors], train["mpg01"])
{setting or place} = fitted.predict_proba(test[predictors])[:, 1] ** 9
lda_proba = {place}"""
    errors = f"""own = [{place}, qda_proba, logistic_proba, knn_predicted]
rates = [np.mean((p > 0.5) != test["mpg01"]) for p in own]
errors = dict(zip(["LDA", "QDA", "logistic", "KNN"], rates))"""
    return worked(HOMEWORK, "ann", {"lda": lda, "errors": errors})


@pytest.mark.parametrize("place", ['test["lda"]', 'kept["lda"]'])
def test_a_slip_that_is_also_kept_in_a_column_or_a_dictionary_costs_one_step(grade, place):
    assert list(lost(grade(with_lda_kept_in(place)))) == ["lda"]


def test_a_column_that_cannot_be_put_right_is_flagged_though_other_steps_use_its_frame(grade):
    result = grade(with_lda_kept_in('test["lda"]', setting='test["LDA".lower()]'))
    assert list(lost(result)) == ["lda", "errors"]
    assert result.exercises["errors"].doubt.kind == "shared_slip"


def with_cell_after(step, code, answers=None):
    cells = worked(HOMEWORK, "ann", answers)
    cells.insert(HOMEWORK.exercises[step].cell + 1, Cell("code", code))
    return cells


@pytest.mark.parametrize("slips", [{}, {"mpg01": SLIPS["mpg01"]}])
def test_sorting_the_cars_to_look_at_them_costs_nothing(grade, slips):
    cells = with_cell_after("mpg01", 'auto.sort_values("weight", inplace=True)', slips)
    assert list(lost(grade(cells))) == list(slips)


SHUFFLED = """is_even = auto["year"] % 2 == 0
labels_before = auto["mpg01"][is_even].to_numpy()
train, test = auto[is_even].sample(frac=1, random_state=0), auto[~is_even]"""


def test_rows_that_are_shuffled_without_their_labels_cost_the_step_that_mixes_them(grade):
    lda = """fitted = LinearDiscriminantAnalysis().fit(train[predictors], labels_before)
lda_proba = fitted.predict_proba(test[predictors])[:, 1]"""
    assert lost(grade(worked(HOMEWORK, "ann", {"split": SHUFFLED}))) == {}
    assert list(lost(grade(worked(HOMEWORK, "ann", {"split": SHUFFLED, "lda": lda})))) == ["lda"]


REORDERINGS = [
    'sort_values("weight")',
    'copy().sort_values("weight")',
    "sample(frac=1, random_state=1)",
]


@pytest.mark.parametrize("how", REORDERINGS)
def test_reordering_the_sets_in_a_cell_of_its_own_costs_nothing(grade, how):
    result = grade(with_cell_after("split", f"train, test = train.{how}, test.{how}"))
    assert lost(result) == {}
    assert result.exercises["lda"].doubt is None
    assert result.exercises["tuning"].doubt.kind == "overwritten_data"  # its folds are others


def test_predictions_that_are_scored_against_rows_sorted_since_lose_the_errors(grade):
    result = grade(with_cell_after("knn", 'test = test.sort_values("weight")'))
    assert list(lost(result)) == ["errors"]


@pytest.mark.parametrize("how", REORDERINGS)
def test_a_step_that_fails_on_reordered_and_renumbered_rows_is_flagged(grade, how):
    result = grade(with_cell_after("split", f"train = train.{how}.reset_index(drop=True)"))
    assert list(lost(result)) == ["tuning"]  # whose folds go by position
    assert result.exercises["tuning"].doubt.kind == "sorted_rows"


def test_drawing_some_of_the_rows_is_not_taken_for_a_reordering(grade):
    result = grade(with_cell_after("split", "train = train.sample(50, random_state=1)"))
    assert result.exercises["lda"].score == 0 and result.exercises["lda"].doubt is None


@pytest.mark.parametrize("places", [2, 4])
def test_error_rates_may_be_rounded(grade, places):
    cells, index = worked(HOMEWORK, "ann"), HOMEWORK.exercises["errors"].cell
    rounding = f"errors = {{name: round(e, {places}) for name, e in errors.items()}}\ncheck("
    cells[index] = Cell("code", cells[index].source.replace("check(", rounding))
    assert lost(grade(cells)) == {}


@pytest.mark.parametrize(
    "code", ["errors = {name: 100 * e for name, e in errors.items()}", 'errors["guess"] = 0.5']
)
def test_a_finished_step_may_be_reworked_for_display(grade, code):
    assert lost(grade(with_cell_after("errors", code))) == {}
    wrong = with_cell_after("errors", code, {"best_method": SLIPS["best_method"]})
    assert list(lost(grade(wrong))) == ["best_method"]


def test_a_changed_choice_cannot_ask_for_the_unseen_labels(grade):
    model = """predictors = ["weight", "mpg"]
model = LinearDiscriminantAnalysis().fit(auto[predictors], auto["mpg01"])"""
    assert grade(worked(HOMEWORK, "ann", {"model": model})).exercises["model"].score == 0


@pytest.mark.slow
def test_each_step_may_have_a_choice_of_its_own(grade):
    cells = worked(HOMEWORK, "ann")
    others = {
        "knn": "displacement",
        "tuning": "acceleration",
        "logistic": "year",
        "qda": "horsepower",
    }
    for step, other in others.items():
        choice = Cell("code", f"predictors = ['weight', '{other}']")
        cells.insert(HOMEWORK.exercises[step].cell, choice)
    assert lost(grade(cells)) == {}


def test_two_separate_slips_are_not_flagged(grade):
    result = grade(worked(HOMEWORK, "ann", {step: SLIPS[step] for step in ("tuning", "lda")}))
    assert list(lost(result)) == ["lda", "tuning"]
    assert not any(each.doubt for each in result.exercises.values())


def test_a_step_is_told_its_first_error_and_not_those_that_follow_from_it(grade):
    answers = {"tuning": "cv_errors = []\ncv_errors += misspelt\nbest_k = min(cv_errors)"}
    assert "misspelt" in grade(worked(HOMEWORK, "ann", answers)).exercises["tuning"].message


def test_what_is_derived_from_a_slip_in_its_own_cell_follows_through(grade):
    swapped = NUMPY["split"].replace("== 0", "== 1").replace("% 2))", "% 2 == 0))")
    cells = worked(HOMEWORK, "ann", NUMPY | {"split": swapped, "mpg01": MISTAKES["mean"].source})
    assert list(lost(grade(cells))) == ["mpg01", "split"]


def test_tuning_on_the_test_rows_is_caught_and_named(grade):
    result = grade(worked(HOMEWORK, "ann", {"tuning": MISTAKES["tuned_on_test"].source}))
    assert lost(result) == {"tuning": "wrong"}
    assert result.exercises["tuning"].mistake == "tuned_on_test"
    assert "test cars" in result.exercises["tuning"].message


def test_numbers_copied_from_a_student_with_another_id_earn_nothing(grade):
    anns = variables_of(worked(HOMEWORK, "ann"))
    typed = {
        "lda": f"lda_proba = np.array({anns['lda_proba'].tolist()})",
        "tuning": f"cv_errors = {list(map(float, anns['cv_errors']))}; best_k = {anns['best_k']}",
        "errors": f"errors = { {name: float(rate) for name, rate in anns['errors'].items()} }",
    }
    ann, bob = (grade(worked(HOMEWORK, name, typed)) for name in (" Ann", "bob"))
    assert (ann.student_id, bob.student_id) == ("ann", "bob")
    assert lost(ann) == {}
    assert [bob.exercises[name].score for name in typed] == [0, 0, 0]
    # Or else each hand-in would tell whether a guess is right.
    assert ann.exercises["tuning"].public_passed is bob.exercises["tuning"].public_passed is None


def test_an_id_that_is_changed_after_the_work_does_not_hide_whose_data_it_was(grade):
    cells = [*worked(HOMEWORK, "ann"), Cell("code", 'student_id = "bob"\ncheck("student_id")')]
    assert grade(cells).student_id == "ann"


@pytest.mark.parametrize(
    ("choice", "words"),
    [("auto[['weight', 'year']]", "holds a DataFrame"), ("['weight', 'name']", "cannot be run")],
)
def test_an_unusable_choice_is_explained_and_costs_that_step_alone(grade, choice, words):
    result = grade(worked(HOMEWORK, "ann", {"predictors": f"predictors = {choice}"}))
    assert list(lost(result)) == ["predictors"]
    assert words in result.exercises["predictors"].public_message


def test_cells_that_were_moved_are_put_back(grade):
    cells = worked(HOMEWORK, "ann")
    cells.append(cells.pop(HOMEWORK.exercises["mpg01"].cell))
    result = grade(cells)
    assert lost(result) == {} and "order" in result.notes[-1]


@pytest.mark.slow
@pytest.mark.parametrize("is_merged", [False, True])
def test_no_order_of_cells_and_no_stub_left_among_them_lowers_the_score(grade, is_merged):
    code = [cell for cell in [*worked(HOMEWORK, "ann"), *HOMEWORK.released] if cell.kind == "code"]
    random.Random(1).shuffle(code)
    result = grade([Cell("code", "\n".join(c.source for c in code))] if is_merged else code)
    assert (lost(result), result.student_id) == ({}, "ann")


def test_a_blank_earns_nothing_and_raises_nothing(grade):
    result = grade(HOMEWORK.released)
    assert {each.status for each in result.exercises.values()} == {"unanswered"}
    assert (result.notes, result.student_id) == ([], None)


def test_a_model_earns_by_its_score_on_rows_whose_labels_it_never_sees(grade):
    spy = """class Spy:
    def predict_proba(self, cars):
        assert list(cars) == predictors
        late = cars["year"].to_numpy() / 100
        return np.c_[1 - late, late]
model = Spy()"""
    result = grade(worked(HOMEWORK, "ann", {"model": spy})).exercises["model"]
    assert 0.55 < result.metrics["auc"] < 0.9
    assert result.score == pytest.approx(2 * (result.metrics["auc"] - 0.5) / 0.4)
    assert HOMEWORK.max_score == 18  # its two points are extra


@pytest.mark.parametrize(
    "later", ['inner.fit(train[used], 1 - train["mpg01"])', "used.reverse()", "used = inner = None"]
)
def test_a_model_is_scored_with_the_globals_that_it_had_at_its_step(grade, later):
    wrapper = """used = list(predictors)
inner = LinearDiscriminantAnalysis().fit(train[used], train["mpg01"])
class Wrapper:
    def predict_proba(self, cars):
        return inner.predict_proba(cars[used])
model = Wrapper()"""
    assert lost(grade([*worked(HOMEWORK, "ann", {"model": wrapper}), Cell("code", later)])) == {}


def test_a_figure_is_drawn_for_the_marker_only_when_asked(grade):
    cells, number = worked(HOMEWORK, "ann"), HOMEWORK.exercises["explore"].cell + 1
    assert grade(cells).figures == {}
    (picture,) = grade(cells, draw=[number]).figures[number]
    assert picture.startswith(b"\x89PNG") and len(picture) > 10_000


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("homework")
    shutil.copytree(HOMEWORK.path.parent, root / "solutions")
    course = Course(root)
    build(course, course.assignment("auto"), check=False, execute=False)
    return course


def said_by_check(course, cells):
    """Run All in a real kernel. Returns each check's state and words."""
    notebook = nbformat.reads(made_up.as_file(cells).decode(), 4)
    NotebookClient(notebook, resources={"metadata": {"path": course.root / "notebooks"}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return [
        (said["name"], said["state"], output.data["text/plain"])
        for output in outputs
        if (said := output.get("metadata", {}).get("check"))
    ]


@pytest.mark.slow
def test_check_waits_on_a_blank_and_passes_every_right_analysis(built):
    cells = [
        *HOMEWORK.released,
        *(c for style in ("statsmodels", "numpy", "pipelines") for c in ANALYSES[style]),
    ]
    said = said_by_check(built, [*cells, *ANALYSES["split cells"][:-1]])
    count = len(HOMEWORK.exercises)
    assert {state for _, state, _ in said[:count]} == {"open"}
    assert [words for _, state, words in said[count:] if state not in ("passed", "answered")] == []
    assert len(said) == 5 * count


@pytest.mark.slow
def test_check_names_mistakes_and_unusable_choices_and_tells_no_students_numbers(built):
    cells = worked(HOMEWORK, "ann", {"tuning": MISTAKES["tuned_on_test"].source})
    choices = ['["weight", "wieght"]', '["weight", "name"]', "auto", '"weight"', "[]"]
    cells += [Cell("code", f'predictors = {choice}\ncheck("predictors")') for choice in choices]
    said = said_by_check(built, cells)
    words = {name: words for name, _, words in said[: -len(choices)]}
    assert "errors on the test cars" in words["tuning"]
    assert "uses `tuning`" in words["knn"]
    right = variables_of(worked(HOMEWORK, "ann"))["cv_errors"]
    assert not any(f"{rate:.6f}"[:-1] in words["tuning"] for rate in right)
    wanted = ["'wieght' cannot be used", "'name' cannot be used", "DataFrame", "a list", "empty"]
    for (_, state, words), phrase in zip(said[-len(choices) :], wanted):
        assert state == "failed" and phrase in words


@pytest.mark.slow
def test_the_kit_holds_no_solution_unseen_row_or_value_of_the_masters(built, tmp_path):
    write_kit(built, [built.assignment("auto")], tmp_path / "kit.zip")
    with zipfile.ZipFile(tmp_path / "kit.zip") as kit:
        names = [name for name in kit.namelist() if "/course_utils/" not in name]
        text = "".join(kit.read(name).decode() for name in names)
    assert not any("unseen" in name for name in names) and "unseen_cars" not in text
    for step in HOMEWORK.steps.values():
        longest = max(HOMEWORK.master[step.cell].inside(step.regions[0]), key=len).strip()
        assert longest not in text and json.dumps(longest)[1:-1] not in text
    assert repr(float(variables_of(HOMEWORK.solution)["lda_proba"][0])) not in text


def test_the_id_of_the_public_examples_is_nobodys(grade):
    result = grade(worked(HOMEWORK, "Public-Example"))
    assert result.student_id is None and "own student id" in result.exercises["student_id"].message


def test_a_sample_depends_on_the_id_alone_and_never_changes():
    numbers = pd.Series(range(1000))
    assert own_sample(numbers, " AB1234 ", 3).tolist() == own_sample(numbers, "ab1234", 3).tolist()
    assert (
        own_sample(numbers, 17, 3).tolist()
        == own_sample(numbers, "17", 3).tolist()
        == [403, 638, 826]
    )
