import json
import sys
from contextlib import suppress

import pytest

if sys.platform != "linux":
    pytest.skip("the benchmarks need Linux", allow_module_level=True)

from benchmarks import meter, whole_class
from benchmarks.classes import COURSE, grade, make_class, results
from benchmarks.peers.graders import without_check
from benchmarks.peers.inside.replay import replay
from benchmarks.peers.recording import converted, record
from benchmarks.whole_class import verify

ORPHAN = """
import os, time
if os.fork() == 0:
    os.setsid()
    while time.process_time() < 0.3:
        pass
"""


def test_the_meter_counts_a_process_that_nobody_waited_for(tmp_path):
    assert meter.metered([sys.executable, "-c", ORPHAN], tmp_path).cpu >= 0.29


def test_the_meter_refuses_a_command_whose_children_cannot_be_counted(tmp_path):
    code = "import signal; signal.signal(signal.SIGCHLD, signal.SIG_IGN); signal.pause()"
    with pytest.raises(RuntimeError, match="ignores SIGCHLD"):
        meter.metered([sys.executable, "-c", code], tmp_path)


def test_the_meter_ends_a_command_that_hangs(tmp_path, monkeypatch):
    monkeypatch.setattr(meter, "IDLE_SAMPLES", 2)
    with pytest.raises(meter.Stalled):
        meter.metered([sys.executable, "-c", "import signal; signal.pause()"], tmp_path)


def test_scores_may_differ_only_where_the_rules_do():
    exercises = {"a": {"status": "wrong", "score": 0}, "b": {"status": "partial", "score": 1}}
    ours = {"ada": {"exercises": exercises}}
    assert verify(ours, {"ada": {"a": 0, "b": 0}}, "otter") == 1
    with pytest.raises(RuntimeError, match="otter gives ada 2 for a"):
        verify(ours, {"ada": {"a": 2, "b": 0}}, "otter")


def test_a_class_that_has_played_differs_only_in_cells_that_are_no_answers(tmp_path):
    assignment = COURSE.assignment("06")
    ids = set()
    classes = [make_class(assignment, 3, tmp_path / h, h) for h in ("as released", "played with")]
    for files in zip(*classes):
        plain, played = ([c["source"] for c in json.loads(f.read_bytes())["cells"]] for f in files)
        edited = [before for before, after in zip(plain, played) if before != after]
        assert len(edited) == 2 and set(edited) <= set(assignment.illustrations)
        assert "vars()" in played[len(plain)]
        ids.add(plain[assignment.steps["student_id"].cell])
    assert len(ids) == 3


@pytest.mark.slow
def test_the_converted_checks_score_a_class_as_the_grader_does(tmp_path, monkeypatch):
    assignment = COURSE.assignment("06")
    files = make_class(assignment, 12, tmp_path / "class", "functions only")
    grade(tmp_path / "class", tmp_path / "grading")
    monkeypatch.chdir(tmp_path)
    for name, recording in record(assignment).items():
        (tmp_path / f"{name}.pickle").write_bytes(recording)
    scores = {}
    for file in files:
        namespace = {}
        exec("\n".join(c.source for c in without_check(file) if c.cell_type == "code"), namespace)
        scores[file.stem] = dict.fromkeys(converted(assignment), 0)
        for name, exercise in converted(assignment).items():
            with suppress(Exception):
                replay(name, namespace[name])
                scores[file.stem][name] = exercise.points
    assert verify(results(tmp_path / "grading"), scores, "the conversion") > 100


def test_a_peers_start_up_is_spread_over_the_class(tmp_path, monkeypatch):
    def ten_seconds_and_two_a_file(peer, assignment, files, folder):
        return meter.Cost(0, 10 + 2 * len(files), 0), {file.stem: {} for file in files}

    monkeypatch.setattr(whole_class, "run_peer", ten_seconds_and_two_a_file)
    monkeypatch.setattr(whole_class, "record", lambda assignment: None)
    peers = whole_class._peers(COURSE.assignment("03"), 100, 3, "functions only", tmp_path)
    assert [(cpu, len(scores)) for cpu, scores in peers.values()] == [(2.1, 5), (2.1, 5)]
