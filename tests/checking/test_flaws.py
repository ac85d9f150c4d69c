import pytest

SOLUTION = "np.tan(X).sum(axis=0) * w"


def advice_on(explain, *lines):
    """The advice on an answer with a second fault, so that no edit mends it."""
    body = "\n    ".join(lines)
    answer = f"def scramble(v):\n    return np.sin(99 * v)\ndef f(X, w):\n    {body}"
    return explain(answer, SOLUTION).advice


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["return scramble((X.T @ X) ** -1 @ w)"], "`(X.T @ X) ** -1` takes 1 over each entry"),
        (["return scramble(w * ~(X[0] > 1).astype(int))"], "makes 0 into -1"),
        (["return scramble(w * len(X > 1))"], "`len(X > 1)` counts every entry"),
        (["for row in X:", "    return scramble(row * w)"], "ends in its first round"),
        (["for row in X:", "    t = row * w", "return scramble(t)"], "only the last one counts"),
        (["t = 0", "for w in X:", "    t = t + w", "return scramble(t)"], "`w` replaces the arg"),
        (["while X.min() < 0:", "    w = w + 1", "return scramble(w)"], "the loop never runs"),
        (["Z = X * 2", "return scramble(X[0] * w)"], "On line 4, `Z` is worked out"),
    ],
)
def test_a_flaw_is_found_though_a_second_slip_hides_it_from_every_edit(explain, lines, words):
    assert words in advice_on(explain, *lines)


@pytest.mark.parametrize(
    "lines",
    [
        ["return scramble(X[0] * w**-1)"],
        ["return scramble(w * ~(X[0] > 1))"],
        ["for row in X:", "    if row[0] < 0: continue", "    return scramble(row * w)"],
        ["for row in X:", "    w = w + row", "return scramble(w)"],
        ["for row in X:", "    t = row * w", "    if row[0] > 1: break", "return scramble(t)"],
        ["t = w", "for w in X:", "    t = t + w", "return scramble(t)"],
        ["while w.min() < X.max():", "    w = w + 1", "return scramble(w)"],
        ["n = len(X)", "return scramble(X[0] * w)"],
    ],
)
def test_sound_code_that_looks_similar_draws_no_remark(explain, lines):
    assert not advice_on(explain, *lines).startswith("On line")
