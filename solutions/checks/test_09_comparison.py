import numpy as np
import pandas as pd
import pytest
from inputs import gaussian_classes

from course_utils.simulation import DESIGN_LIMITS
from grader.checks import assert_same, drawn

EXERCISES = {
    "lda_log_odds": {
        "points": 3,
        "ban": ["sklearn.LinearDiscriminantAnalysis", "course_utils.LDA"],
        "promises": {
            "there is an intercept, and a slope for each predictor": (
                "len(result) == X.shape[1] + 1"
            ),
            "exchanging the two classes reverses the sign of every coefficient": (
                "again(y=1 - y) == -result"
            ),
            "moving every point by the same amount leaves the slopes as they are": (
                "again(X=X + 10)[1:] == result[1:]"
            ),
            "doubling the predictors halves the slopes and keeps the intercept": (
                "again(X=2 * X) == np.r_[result[0], result[1:] / 2]"
            ),
        },
    },
    "slip_in_a_payers_balance": {"choices": ["a", "b", "c", "d"]},
    "knn_predict": {
        "points": 4,
        "ban": ["sklearn.KNeighborsClassifier", "course_utils.KNN"],
        "promises": {
            "every prediction is one of the training classes": "np.isin(result, y_train)",
            "the order of the training rows does not matter": (
                "result == again(X_train=X_train[::-1], y_train=y_train[::-1])"
            ),
            "moving every point by the same amount changes nothing": (
                "result == again(X_train=X_train + 50, X_new=X_new + 50)"
            ),
            "each row's result comes from that row alone": "again(X_new=X_new[1:]) == result[1:]",
            "the order of the predictors does not matter": (
                "result == again(X_train=X_train[:, ::-1], X_new=X_new[:, ::-1])"
            ),
            "with k = 1, a training row is given its own class": (
                "again(X_new=X_train, k=1) == y_train"
            ),
        },
    },
    "knn_cv_error": {
        "points": 3,
        "ban": [
            "sklearn.cross_val_predict",
            "sklearn.cross_val_score",
            "sklearn.cross_validate",
            "sklearn.validation_curve",
            "sklearn.GridSearchCV",
        ],
        "promises": {
            "a share of the rows lies between 0 and 1": "0 <= result <= 1",
            "it does not matter how the folds are numbered": (
                "result == again(folds=folds.max() - folds)"
            ),
            "the order of the rows does not matter": (
                "result == again(X=X[::-1], y=y[::-1], folds=folds[::-1])"
            ),
            "classes that lie far apart give no errors": (
                "again(X=np.c_[[0.0, 1, 50, 51]], y=np.array([0, 0, 1, 1]), k=1, "
                "folds=np.array([0, 1, 0, 1])) == 0"
            ),
        },
    },
    "choose_k": {
        "points": 2,
        "ban": ["sklearn.GridSearchCV", "sklearn.RandomizedSearchCV", "course_utils.KNN"],
        "promises": {
            "the result is one of the candidates": "np.isin(result, candidates)",
            "the order of the candidates does not matter": (
                "result == again(candidates=candidates[::-1])"
            ),
        },
    },
    "every_row_entered_twice": {"choices": ["a", "b", "c", "d"]},
    "scenario_4_with_a_million_rows": {"choices": ["a", "b", "c", "d"]},
    "champion": {"choice": True, "points": 0},
    "settings": {"choice": True, "points": 0},
    # A choice, so that round-off between tied candidates cannot cost the steps after it.
    "pilot_k": {"choice": True, "points": 0},
    "own_contest": {"points": 4},
    "leads": {"points": 2},
    "contest_plot": {"points": 1},
}

# None of these points is halfway between two others, so no neighbours tie.
LINE = np.array([[0], [1], [3], [7], [12], [20], [30], [44]])
# The same points along a diagonal of the plane, as floats.
DIAGONAL = LINE * [1.0, 1.0]
# Here the third predictor decides who is near.
SPACE = np.column_stack([[0.5, 0.1, 0.4, 0.2, 0.0, 0.3, 0.6, 0.2], LINE[::-1] / 100, LINE])


def without_ties(X_train, y_train, X_new, k):
    """The rows of X_new whose k nearest neighbours, and their vote, are beyond doubt."""
    distances = np.linalg.norm(X_new[:, None] - X_train, axis=2)
    order, ranked = distances.argsort(axis=1), np.sort(distances, axis=1)
    votes = np.sort((y_train[order[:, :k], None] == np.unique(y_train)).sum(axis=1), axis=1)
    return X_new[(ranked[:, k] - ranked[:, k - 1] > 1e-6) & (votes[:, -1] > votes[:, -2])]


def noisy_classes(rng, n, p):
    """Two unequal classes that overlap widely. With k odd, no vote can tie."""
    y = rng.permutation(np.arange(n) < 0.4 * n).astype(int)
    return (rng.normal(size=(n, p)) + 0.6 * y[:, None]) * np.arange(1, p + 1), y


def shuffled_codes(rng, sizes):
    """Codes 0, 1, ... for classes or folds of the given sizes."""
    return rng.permutation(np.repeat(np.arange(len(sizes)), sizes))


@pytest.mark.public
@pytest.mark.minor
def test_lda_log_odds_with_one_predictor(student, solution):
    X, y = np.array([[0.0], [1.0], [2.0], [3.0], [7.0]]), np.array([0, 0, 0, 1, 1])
    assert_same(student.lda_log_odds(X, y), solution.lda_log_odds(X, y))


@pytest.mark.public
@pytest.mark.minor
def test_lda_log_odds_with_integers(student, solution):
    X, y = np.array([[0, 1], [5, 2], [1, 4], [3, 0], [8, 5]]), np.array([0, 1, 0, 0, 1])
    assert_same(student.lda_log_odds(X, y), solution.lda_log_odds(X, y))


@pytest.mark.public
def test_lda_log_odds_with_two_predictors(student, solution):
    X = np.array([[4.0, 1.0], [0.0, 0.0], [1.0, 2.0], [2.0, 1.0], [7.0, 6.0]])
    y = np.array([1, 0, 0, 0, 1])
    assert_same(student.lda_log_odds(X, y), solution.lda_log_odds(X, y))


@pytest.mark.public
def test_lda_log_odds_with_three_predictors_and_class_1_commoner(student, solution):
    X = np.array([[1, 0, 2], [3, 1, 0], [2, 4, 1], [0, 2, 3], [5, 2, 2], [4, 4, 5], [1, 3, 0]]) / 2
    y = np.array([0, 1, 1, 0, 1, 1, 0])
    assert_same(student.lda_log_odds(X, y), solution.lda_log_odds(X, y))


def test_lda_log_odds_works_for_correlated_predictors_and_unequal_classes(student, solution, rng):
    for sizes, p in [((70, 230), 4), ((21, 9), 3)]:
        X, y = gaussian_classes(rng, sizes, p)
        assert_same(student.lda_log_odds(X, y), solution.lda_log_odds(X, y))


@pytest.mark.minor
def test_lda_log_odds_works_for_integer_predictors(student, solution, rng):
    X, y = gaussian_classes(rng, sizes=(19, 8), p=3)
    X = np.round(10 * X).astype(int)
    assert_same(student.lda_log_odds(X, y), solution.lda_log_odds(X, y))


@pytest.mark.minor
def test_lda_log_odds_works_for_a_single_predictor(student, solution, rng):
    X, y = gaussian_classes(rng, sizes=(6, 11), p=1)
    assert_same(student.lda_log_odds(X, y), solution.lda_log_odds(X, y))


def test_slip_in_a_payers_balance(student, solution):
    assert_same(student.slip_in_a_payers_balance, solution.slip_in_a_payers_balance)


@pytest.mark.public
def test_knn_predict_with_three_classes(student, solution):
    X_new = np.array([[0.9, 0.9], [11, 11], [45, 45]])
    case = DIAGONAL, np.array([0, 2, 0, 1, 1, 2, 1, 2]), X_new, 3
    assert_same(student.knn_predict(*case), solution.knn_predict(*case))


@pytest.mark.public
def test_knn_predict_with_one_neighbour_in_the_plane(student, solution):
    X_train, y_train = np.array([[3.0, 3.0], [5.0, 0.0], [0.0, 20.0]]), np.array([1, 0, 2])
    case = X_train, y_train, np.array([[0.0, 0], [0, 9], [6, 1], [0, 5], [9, 19]]), 1
    assert_same(student.knn_predict(*case), solution.knn_predict(*case))


@pytest.mark.public
def test_knn_predict_with_three_predictors_four_classes_and_an_even_k(student, solution):
    X_new = np.array([[0.3, 0.2, 1.5], [0.5, 0.4, 33.0]])
    case = SPACE, np.array([1, 0, 1, 2, 3, 3, 0, 3]), X_new, 4
    assert_same(student.knn_predict(*case), solution.knn_predict(*case))


@pytest.mark.public
def test_knn_predict_with_five_neighbours_of_seven_new_rows(student, solution):
    X_train = np.column_stack([np.sin(1.7 * np.arange(11)), 2 * np.cos(2.9 * np.arange(11))])
    X_new = np.column_stack([np.cos(1.3 * np.arange(7)), 2 * np.sin(2.2 * np.arange(7))])
    case = X_train.round(2), np.array([1, 0, 0, 1, 1, 0, 1, 0, 0, 1, 0]), X_new.round(2), 5
    assert_same(student.knn_predict(*case), solution.knn_predict(*case))


@pytest.mark.public
@pytest.mark.minor
def test_knn_predict_with_one_predictor(student, solution):
    case = LINE[:4] / 2, np.array([1, 0, 1, 0]), np.array([[1.4], [3.1], [0.6]]), 1
    assert_same(student.knn_predict(*case), solution.knn_predict(*case))


@pytest.mark.public
@pytest.mark.minor
def test_knn_predict_with_integers(student, solution):
    case = LINE[:4] * [1, 2], np.array([1, 0, 1, 0]), np.array([[3, 5], [6, 14], [1, 3]]), 1
    assert_same(student.knn_predict(*case), solution.knn_predict(*case))


@pytest.mark.public
@pytest.mark.minor
def test_knn_predict_at_a_distance_of_zero(student, solution):
    case = DIAGONAL[:4], np.array([1, 0, 1, 0]), DIAGONAL[[2, 1]], 1
    assert_same(student.knn_predict(*case), solution.knn_predict(*case))


@pytest.mark.public
@pytest.mark.minor
def test_knn_predict_when_all_rows_vote(student, solution):
    args = DIAGONAL[:3], np.array([0, 1, 1]), np.array([[0.2, 0.1]]), 3
    assert_same(student.knn_predict(*args), solution.knn_predict(*args))


def test_knn_predict_works_for_four_classes_and_any_k(student, solution, rng):
    X_train, y_train = rng.normal(size=(30, 3)) * [1, 2, 4], shuffled_codes(rng, (5, 10, 7, 8))
    for k in (1, 4, 7):
        X_new = without_ties(X_train, y_train, rng.normal(size=(20, 3)) * [1, 2, 4], k)
        case = X_train, y_train, X_new, k
        assert_same(student.knn_predict(*case), solution.knn_predict(*case))


def test_knn_predict_works_for_hundreds_of_rows(student, solution, rng):
    X_train, y_train = rng.normal(size=(220, 4)), shuffled_codes(rng, (105, 115))
    case = X_train, y_train, without_ties(X_train, y_train, rng.normal(size=(30, 4)), 15), 15
    assert_same(student.knn_predict(*case), solution.knn_predict(*case))


@pytest.mark.minor
def test_knn_predict_works_for_integer_predictors(student, solution, rng):
    X_train, y_train = rng.integers(-500, 500, (40, 4)), shuffled_codes(rng, (18, 22))
    X_new = without_ties(X_train, y_train, rng.integers(-500, 500, (12, 4)), 15)
    case = X_train, y_train, X_new, 15
    assert_same(student.knn_predict(*case), solution.knn_predict(*case))


@pytest.mark.minor
def test_knn_predict_counts_a_training_row_at_distance_zero(student, solution, rng):
    X_train, y_train = noisy_classes(rng, 12, p=1)
    case = X_train, y_train, X_train.copy(), 1
    assert_same(student.knn_predict(*case), solution.knn_predict(*case))


@pytest.mark.minor
def test_knn_predict_works_for_one_new_row_when_every_training_row_votes(student, solution, rng):
    case = rng.normal(size=(9, 2)), shuffled_codes(rng, (2, 4, 3)), rng.normal(size=(1, 2)), 9
    assert_same(student.knn_predict(*case), solution.knn_predict(*case))


@pytest.mark.public
def test_knn_cv_error_with_two_equal_folds(student, solution):
    for k in (1, 3):
        case = DIAGONAL, np.array([0, 0, 0, 1, 0, 1, 1, 1]), k, np.array([0, 1, 0, 1, 0, 1, 0, 1])
        assert_same(student.knn_cv_error(*case), solution.knn_cv_error(*case))


@pytest.mark.public
@pytest.mark.minor
def test_knn_cv_error_with_one_predictor_and_one_row_in_each_fold(student, solution):
    case = LINE[:5], np.array([0, 0, 1, 1, 0]), 1, np.arange(5)
    assert_same(student.knn_cv_error(*case), solution.knn_cv_error(*case))


@pytest.mark.public
@pytest.mark.minor
def test_knn_cv_error_with_three_unequal_folds(student, solution):
    case = DIAGONAL, np.array([0, 0, 1, 0, 1, 1, 0, 1]), 3, np.array([2, 0, 0, 1, 2, 0, 1, 0])
    assert_same(student.knn_cv_error(*case), solution.knn_cv_error(*case))


@pytest.mark.public
def test_knn_cv_error_with_three_predictors_three_classes_and_four_folds(student, solution):
    case = SPACE, np.array([0, 0, 2, 2, 2, 1, 1, 0]), 1, np.array([0, 0, 1, 1, 2, 2, 3, 3])
    assert_same(student.knn_cv_error(*case), solution.knn_cv_error(*case))


@pytest.mark.public
def test_knn_cv_error_with_twelve_rows(student, solution):
    X = np.column_stack([np.sin(1.7 * np.arange(12)), 2 * np.cos(2.9 * np.arange(12))]).round(2)
    case = X, np.array([1, 0, 0, 1, 1, 0, 1, 0, 0, 1, 0, 1]), 5, np.arange(12) % 3
    assert_same(student.knn_cv_error(*case), solution.knn_cv_error(*case))


@pytest.mark.public
@pytest.mark.minor
def test_knn_cv_error_when_every_row_outside_a_fold_votes(student, solution):
    case = DIAGONAL[:6], np.array([0, 1, 0, 0, 1, 1]), 3, np.array([0, 1, 0, 1, 0, 1])
    assert_same(student.knn_cv_error(*case), solution.knn_cv_error(*case))


def test_knn_cv_error_works_for_hundreds_of_rows_in_shuffled_folds(student, solution, rng):
    case = *noisy_classes(rng, 201, p=3), 7, shuffled_codes(rng, (67, 67, 67))
    assert_same(student.knn_cv_error(*case), solution.knn_cv_error(*case))


@pytest.mark.minor
def test_knn_cv_error_counts_rows_equally_in_unequal_folds(student, solution, rng):
    case = *noisy_classes(rng, 31, p=2), 3, shuffled_codes(rng, (3, 17, 11))
    assert_same(student.knn_cv_error(*case), solution.knn_cv_error(*case))


def test_knn_cv_error_works_for_three_classes(student, solution, rng):
    case = rng.normal(size=(36, 2)), shuffled_codes(rng, (14, 8, 14)), 1, rng.permutation(36) % 4
    assert_same(student.knn_cv_error(*case), solution.knn_cv_error(*case))


@pytest.mark.minor
def test_knn_cv_error_works_when_each_row_is_its_own_fold(student, solution, rng):
    case = *noisy_classes(rng, 13, p=1), 3, rng.permutation(13)
    assert_same(student.knn_cv_error(*case), solution.knn_cv_error(*case))


@pytest.mark.minor
def test_knn_cv_error_works_for_the_largest_possible_k(student, solution, rng):
    case = *noisy_classes(rng, 14, p=2), 9, shuffled_codes(rng, (5, 5, 4))
    assert_same(student.knn_cv_error(*case), solution.knn_cv_error(*case))


@pytest.mark.public
def test_choose_k_with_one_best_candidate(student, solution):
    # No errors tie: k = 1, 3, 5 and 7 miss five, four, three and eight rows.
    for candidates in ([7, 1, 3], [1, 5, 7], [5, 7, 3], [7, 1]):
        case = SPACE, np.array([0, 0, 1, 0, 1, 0, 1, 1]), np.array(candidates), np.arange(8)
        assert_same(student.choose_k(*case), solution.choose_k(*case))


@pytest.mark.public
@pytest.mark.minor
def test_choose_k_with_a_single_candidate(student, solution):
    case = LINE[:6], np.array([0, 1, 0, 0, 1, 1]), np.array([3]), np.arange(6) % 3
    assert_same(student.choose_k(*case), solution.choose_k(*case))


@pytest.mark.public
@pytest.mark.minor
def test_choose_k_with_tied_candidates_in_no_order(student, solution):
    X = np.array([[0], [1], [3], [7], [100], [105], [113], [123]])
    case = X, np.array([0, 0, 0, 0, 1, 1, 1, 1]), np.array([3, 7, 1, 5]), np.arange(8)
    assert_same(student.choose_k(*case), solution.choose_k(*case))


def test_choose_k_finds_the_least_error_on_the_given_folds(student, solution, rng):
    for candidates, winner in [([9, 1, 5], 5), ([3, 7], 7)]:
        # Draw until the winner stands out: equal errors could differ by round-off.
        while True:
            (X, y), folds = noisy_classes(rng, 24, p=3), shuffled_codes(rng, (10, 14))
            errors = {k: solution.knn_cv_error(X, y, k, folds) for k in candidates}
            if errors.pop(winner) < min(errors.values()) - 1e-9:
                break
        case = X, y, np.array(candidates), folds
        assert_same(student.choose_k(*case), solution.choose_k(*case))


@pytest.mark.minor
def test_choose_k_works_for_one_candidate_and_one_predictor(student, solution, rng):
    case = *noisy_classes(rng, 12, p=1), np.array([5]), shuffled_codes(rng, (6, 6))
    assert_same(student.choose_k(*case), solution.choose_k(*case))


@pytest.mark.minor
def test_choose_k_takes_the_smallest_of_tied_candidates(student, solution, rng):
    # Two distant classes. One mislabelled row misleads its close twin at k = 1 and no one else.
    y, folds = np.repeat([0, 1], 12), np.arange(24) % 2
    X = rng.normal(size=(24, 2)) + 50 * y[:, None]
    X[0], y[0] = X[1] + 1e-4, 1
    smallest = rng.choice([3, 5])
    case = X, y, np.array([smallest + 2, 1, smallest, smallest + 4]), folds
    assert_same(student.choose_k(*case), solution.choose_k(*case))


def test_every_row_entered_twice(student, solution):
    assert_same(student.every_row_entered_twice, solution.every_row_entered_twice)


def test_scenario_4_with_a_million_rows(student, solution):
    assert_same(student.scenario_4_with_a_million_rows, solution.scenario_4_with_a_million_rows)


# The investigation.

METHODS = ["LDA", "QDA", "naive Bayes", "KNN"]


@pytest.mark.public
def test_champion_is_one_of_the_four(student):
    assert student.champion in METHODS, 'Choose "LDA", "QDA", "naive Bayes" or "KNN".'


@pytest.mark.public
def test_settings_are_within_the_limits(student):
    assert isinstance(student.settings, dict), 'Use a dictionary, such as {"n": 60}.'
    for name, value in student.settings.items():
        assert name in DESIGN_LIMITS, f"There is no dial called {name!r}."
        least, most = DESIGN_LIMITS[name]
        assert np.isreal(value) and least <= value <= most, f"Set {name} from {least} to {most}."
        if name in ("n", "p"):
            assert isinstance(value, int | np.integer), f"Set {name} to a whole number."


@pytest.mark.public
def test_pilot_k_is_one_of_the_candidates(student):
    assert student.pilot_k in (1, 5, 15), "Choose among 1, 5 and 15."


@pytest.mark.public
def test_own_contest_scores_each_method_on_each_rounds_test_rows(student, solution):
    assert set(student.errors) >= set(METHODS), f"`errors` needs the columns {METHODS}."
    for method in METHODS:
        assert_same(np.asarray(student.errors[method]), np.asarray(solution.errors[method]))


@pytest.mark.public
@pytest.mark.minor
def test_own_contest_is_won_by_the_champion(student):
    means = {method: np.mean(student.errors[method]) for method in METHODS}
    champions = means.pop(student.champion)
    rival = min(means, key=means.get)
    assert means[rival] - champions > 0.01 - 1e-9, (
        f"{student.champion} has a mean error of {champions:.3f}, and {rival} {means[rival]:.3f}. "
        "It needs a lead of 0.01. Change `settings`, and run the cells again from there."
    )


@pytest.mark.public
def test_leads_are_paired_within_rounds(student, solution):
    rivals = [method for method in METHODS if method != solution.champion]
    for name in ("leads", "lead_ses"):
        theirs, right = dict(getattr(student, name)), dict(getattr(solution, name))
        assert set(theirs) >= set(rivals), f"`{name}` needs an entry for each of {rivals}."
        assert_same([theirs[rival] for rival in rivals], [right[rival] for rival in rivals])


@pytest.mark.public
def test_contest_plot_has_a_box_for_each_method(student):
    medians = pd.Series({method: np.median(student.errors[method]) for method in METHODS})
    assert drawn(student).has_boxes(medians), "Draw one box for each method, under its own name."


@pytest.mark.public
@pytest.mark.minor
def test_contest_plot_is_labelled(student):
    assert drawn(student).ylabel, "Label the vertical axis."
