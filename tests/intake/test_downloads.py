from datetime import UTC, datetime

import pytest

from grader.intake.collect import collect
from tests.intake.samples import (
    MONDAY,
    SYSTEMS,
    Person,
    download,
    notebook,
    save,
    small_class,
    write,
    zipped,
)

WORK = notebook("x = 1")


def from_zip(folder, files):
    return list(collect([write(folder, {"in.zip": zipped(files)}) / "in.zip"]))


@pytest.mark.parametrize("lms", SYSTEMS)
@pytest.mark.parametrize(
    "form", ["zip", "unpacked", "in a folder", "zipped again", "zip in a folder"]
)
def test_each_lms_gives_the_same_students_in_every_form(tmp_path, lms, form):
    people = small_class()
    path, _ = save(tmp_path / "saved", lms, people)
    files = download(lms, people)
    wrapped = {f"week 3/{name}": data for name, data in files.items()}
    if form == "unpacked":
        path = write(tmp_path / "in", files)
    elif form == "in a folder":
        path = write(tmp_path / "in", wrapped | {"class.csv": b"id"})
    elif form == "zipped again":
        path.write_bytes(zipped(wrapped | {"__MACOSX/week 3/._x.ipynb": b"\0"}))
    elif form == "zip in a folder":
        path = path.parent
    found = collect([path])
    assert sorted((h.sender.id, h.sender.lms, h.data, h.problem) for h in found) == [
        (p.id(lms), lms, p.files["03_work.ipynb"], "") for p in people[:4]
    ]


@pytest.mark.parametrize(
    ("lms", "time", "late"),
    [
        ("canvas", None, True),
        ("moodle", None, False),
        ("blackboard", datetime(2027, 3, 2, 13, 10), False),
        ("brightspace", datetime(2027, 3, 2, 13, 10), False),
        ("gradescope", datetime(2027, 3, 2, 13, 10, tzinfo=UTC), False),
    ],
)
def test_the_time_and_the_late_marker_are_kept_where_the_lms_has_them(tmp_path, lms, time, late):
    path, _ = save(tmp_path, lms, small_class())
    first, second, *_ = collect([path])
    assert (second.time, second.late) == (time, late)
    assert not first.late


@pytest.mark.parametrize(
    ("entry", "student", "late"),
    [
        ("tanwei_late_71_90001_03_work.ipynb", "71", True),
        ("tan-wei_71_90001_12_345_work-1.ipynb", "71", False),
        ("tan_wei_LATE_71_90001_work.ipynb", "71", True),
        ("LATE_anon_x9Qz1_90001_work.ipynb", "anon_x9Qz1", True),
        ("anon_12345_90001_work.ipynb", "anon_12345", False),
        ("7001_90001_2027_work.ipynb", "7001", False),
        ("LATE_71_90001_work.ipynb", "71", True),
        ("Wei Tan_31_assignsubmission_file_/work.ipynb", "31", False),
        ("Wei Tan_31_assignsubmission_file_03_work.ipynb", "31", False),
        ("Participant_31_assignsubmission_file/work.ipynb", "31", False),
        ("41-55 - Wei Tan - Mar 1, 2027 110 PM - my - work.ipynb", "41", False),
        ("41-55 - Wei Tan - 1 mars 2027 13h10/work.ipynb", "41", False),
        ("Week 3_wtan_attempt_2027-03-01-13-10-00_work.ipynb", "wtan", False),
    ],
)
def test_older_anonymous_and_flat_names_are_recognised(tmp_path, entry, student, late):
    [found] = from_zip(tmp_path, {entry: WORK})
    assert (found.sender.id, found.late, found.data) == (student, late, WORK)


@pytest.mark.parametrize("lms", SYSTEMS)
def test_a_student_with_no_notebook_still_has_a_hand_in(tmp_path, lms):
    people = [
        Person(1, "A", "B", {"Default.csv": b"a,b", "work.pdf": b"%PDF"}),
        Person(2, "C", "D", {"work.ipynb": WORK, "work.pdf": b"%PDF"}),
        Person(3, "E", "F", {"a.csv": b"a", "b.csv": b"b"}),
        Person(4, "G", "H", {"work.zip": zipped({"work.ipynb": WORK})[:-30]}),
        Person(5, "I", "J", {"work.ipynb.json": WORK}),
        Person(6, "K", "L", {"work": WORK, "notes.pdf": b"%PDF"}),
    ]
    found = from_zip(tmp_path, download(lms, people))
    assert [h.sender.id for h in found] == [p.id(lms) for p in people]
    assert [h.data for h in found] == [b"%PDF", WORK, b"", b"", WORK, WORK]
    assert "No notebook" in found[2].problem and "cut short" in found[3].problem


def test_a_link_or_a_bare_receipt_is_explained(tmp_path):
    [link] = from_zip(tmp_path, {"tanwei_71_link.html": b"<a>"})
    assert link.sender.id == "71" and "link" in link.problem
    [bare] = from_zip(tmp_path, {"W_a_b_attempt_2027-03-01-13-10-00.txt": b"Name: A (a_b)\n"})
    assert bare.sender.id == "a_b" and "No notebook" in bare.problem


@pytest.mark.parametrize("lms", ["blackboard", "brightspace"])
def test_every_attempt_is_kept(tmp_path, lms):
    times = [MONDAY, MONDAY.replace(hour=23)]
    attempts = [Person(1, "A", "B", {"work.ipynb": WORK}, time) for time in times]
    assert [h.time for h in from_zip(tmp_path, download(lms, attempts))] == times


def test_each_member_of_a_gradescope_group_gets_the_notebook(tmp_path):
    metadata = b"""---
submission_1:
  :submitters:
  - :name: A
    :sid: 007
  - :name: B
    :email: b@example.org
  :created_at: 2027-03-01 13:10:00.000000000 -05:00
"""
    files = {"x/submission_metadata.yml": metadata, "x/submission_1/w.ipynb": WORK}
    found = from_zip(tmp_path, files)
    assert [h.sender.id for h in found] == ["007", "b@example.org"]
    assert found[0].time == datetime(2027, 3, 1, 18, 10, tzinfo=UTC)


def test_a_plain_folder_is_read_by_its_names_and_clutter_is_ignored(tmp_path):
    kit = {"kit/work.ipynb": WORK, "kit/course_utils/demo.ipynb": b"", "kit/data.csv": b""}
    files = {
        "ada/hw3.ipynb": WORK,
        "ada/.ipynb_checkpoints/hw3-checkpoint.ipynb": b"old",
        "ada/course_utils/__init__.py": b"",
        "bob.ipynb": WORK,
        "bob.pdf": b"%PDF",
        "cy.zip": zipped({"inner.zip": zipped(kit), "__MACOSX/._inner.zip": b""}),
        "di.pdf": b"%PDF",
        "hw_3_2027_final.ipynb": WORK,
        "data/Default.csv": b"",
        "roster.csv": b"",
        "grading/gradebook.sqlite": b"",
        "grading/feedback/ada.html": b"",
    }
    assert sorted((h.sender.id, h.file) for h in collect([write(tmp_path, files)])) == [
        ("ada", "ada/hw3.ipynb"),
        ("bob", "bob.ipynb"),
        ("cy", "cy.zip/inner.zip/kit/work.ipynb"),
        ("di", "di.pdf"),
        ("hw_3_2027_final", "hw_3_2027_final.ipynb"),
    ]


@pytest.mark.parametrize("pattern", ["{}.ipynb", "{}/w.ipynb", "a/{}.ipynb", "a/b/{}/w.ipynb"])
def test_a_zipped_folder_is_not_taken_for_one_student(tmp_path, pattern):
    files = {pattern.format(name): WORK for name in ("ada", "bob")}
    assert [h.sender.id for h in from_zip(tmp_path, files)] == ["ada", "bob"]


def test_a_lone_students_folder_is_not_taken_for_a_class(tmp_path):
    write(tmp_path, {"ada/first.ipynb": WORK, "ada/second.ipynb": WORK})
    assert [h.sender.id for h in collect([tmp_path])] == ["ada", "ada"]


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    write(tmp_path, {"ada/w.ipynb": WORK, "bob/w.ipynb": WORK, "cy.ipynb": WORK})
    assert [h.sender.id for h in collect(sorted(tmp_path.glob("*/w.ipynb")))] == ["ada", "bob"]
    assert [h.sender.id for h in collect([tmp_path / "cy.ipynb"])] == ["cy"]


def test_folders_and_zips_named_one_by_one_are_not_merged_by_their_notebooks_name(tmp_path):
    files = {"ada/w.ipynb": WORK, "bob.zip": zipped({"w.ipynb": WORK}), "cy/mine.ipynb": WORK}
    found = collect(sorted(write(tmp_path, files).iterdir()))
    assert [h.sender.id for h in found] == ["ada", "bob", "cy"]


def test_a_checkpoint_counts_only_when_it_came_alone(tmp_path):
    people = [
        Person(1, "A", "B", {"w-checkpoint.ipynb": b"old", "w.ipynb": WORK}),
        Person(2, "C", "D", {"w-checkpoint.ipynb": WORK}),
    ]
    assert [h.data for h in from_zip(tmp_path, download("canvas", people))] == [WORK, WORK]


def test_a_students_file_names_cannot_make_the_work_someone_elses(tmp_path):
    inner = zipped({"tanwei_7003_90003_w.ipynb": WORK, "lindoskar_7005_90005_w.ipynb": WORK})
    found = from_zip(tmp_path, download("canvas", [Person(1, "A", "B", {"w.zip": inner})]))
    assert {h.sender.id for h in found} == {"7001"}


def test_downloads_side_by_side_are_not_taken_for_two_students(tmp_path):
    files = {f"{lms}.zip": zipped(download(lms, small_class())) for lms in ("canvas", "moodle")}
    assert len({h.sender.id for h in collect([write(tmp_path, files)])}) == 8
    found = collect([write(tmp_path, {"ada.ipynb": WORK})])
    assert ["whole class" in h.problem for h in found] == [False, True, True]


@pytest.mark.parametrize("written", ["Zoe\u0301".encode(), "Zoé".encode("cp437")])
def test_accents_survive_a_zip_made_on_macos_or_windows(tmp_path, written):
    stand_in = "Q" * len(written)
    data = zipped({f"{stand_in}.ipynb": WORK}).replace(stand_in.encode(), written)
    [found] = collect([write(tmp_path, {"in.zip": data}) / "in.zip"])
    assert found.sender.id == "Zoé"
