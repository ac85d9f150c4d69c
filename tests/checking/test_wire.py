import json
import os
from collections import namedtuple
from contextlib import suppress
from datetime import date

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_utils.checking.compare import Agreement, Rule, compare
from course_utils.checking.examples import Example, ExampleSet
from course_utils.checking.observe import Outcome
from course_utils.checking.review import review
from course_utils.checking.wire import WireError, decode, encode
from grader.execution.channel import Channel, Closed
from grader.execution.messages import Reply, Response

FRAME = pd.DataFrame(
    {
        "x": [1.5, np.nan],
        "word": ["a", "é"],
        "kind": pd.Categorical(["u", "v"]),
        "day": pd.to_datetime(["2001-01-02", "2005-12-30"]),
    },
    index=pd.Index(["p", "q"], name="key"),
)
VALUES = [
    None, True, 3, 2**80, 0.1, "é", 1j, [1, [2.5, "a"]], (1, None), {"a": 1, (1, 2): [3]}, {1, 2},
    np.arange(6).reshape(2, 3).T, np.array([np.inf, np.nan]), np.array(["Up", "Down"]),
    np.zeros((0, 3)), np.array(2.0), np.array([True]), FRAME, FRAME["word"], FRAME["day"],
    FRAME.groupby(["word", "kind"], observed=True)["x"].sum(),
    {date(2001, 1, 2): b"\xff"}, pd.Timestamp("2001-01-02 03:04Z"), pd.Timedelta(90, "s"),
    pd.Period("2001Q2"), pd.cut(FRAME["x"], [0, 2]), {frozenset([1])}, FRAME.set_index("day"),
]  # fmt: skip
RULES = [Rule(up_to=each) for each in (None, "row constant", "scale", "curve", "row order")]
SEEDED = settings(max_examples=400, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize("value", VALUES, ids=lambda value: type(value).__name__)
def test_values_cross_unchanged_as_messagepack_and_as_json(value):
    for copy in (
        decode(msgspec.msgpack.decode(msgspec.msgpack.encode(encode(value)))),
        decode(json.loads(json.dumps(encode(value, binary=False)))),
    ):
        assert repr(copy) == repr(value)
        assert compare(copy, value, Rule()) == Agreement.SAME


def test_named_tuples_ranges_and_lone_surrogates_cross_as_plain_data():
    value = namedtuple("Pair", "a b")(range(2), "\udc80")
    assert decode(encode(value)) == ([0, 1], "?")


def test_an_empty_array_cannot_claim_a_huge_shape():
    with pytest.raises(WireError):
        decode(["array", "<f8", [10**12, 0], b""])


@SEEDED
@given(st.binary(max_size=60), st.sampled_from(VALUES), st.integers(0, 500))
def test_no_bytes_raise_an_unhandled_error(noise, value, at):
    body = msgspec.msgpack.encode(Reply(1, Outcome(encode(value))))
    at %= len(body)
    body = body[:at] + noise + body[at + len(noise) :]
    reading, writing = os.pipe()
    os.write(writing, len(body).to_bytes(4) + body)
    channel = Channel(reading, writing, Response)
    with suppress(Closed, WireError):
        reply = channel.receive()
        if isinstance(reply, Reply):
            assert (
                compare(decode(reply.outcome.value), {"never": "sent"}, Rule())
                == Agreement.DIFFERENT
            )
    channel.close()


def test_a_missing_name_is_named_in_the_symptom():
    example = Example("anything", False, encode(((), {})), 1)
    outcome = Outcome(None, "NameError", "name 'pd' is not defined")
    assert "'pd'" in review(ExampleSet("f", [], Rule(), [], [example], []), [outcome]).symptom


ANSWERS = st.recursive(
    st.sampled_from([*VALUES, object()]) | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.tuples(inner, inner),
    max_leaves=6,
)


@SEEDED
@given(ANSWERS, st.sampled_from([*VALUES, (np.arange(2.0), np.ones(2))]), st.sampled_from(RULES))
def test_any_answer_can_be_reviewed_against_any_expected_value(answer, expected, rule):
    example = Example("anything", False, encode(((), {})), encode(expected))
    verdict = review(ExampleSet("f", [], rule, [], [example], []), [Outcome(encode(answer))])
    assert verdict.passed or verdict.symptom
