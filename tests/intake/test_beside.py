"""The files that come with a notebook."""

import pytest

from grader.intake import limits
from grader.intake.beside import NOTE
from grader.intake.collect import collect, collect_one
from tests.intake.samples import SYSTEMS, Person, download, notebook, write, zipped

WORK = notebook("import helpers", "![](figure-1.png)")


def handed_in(folder, lms, files):
    people = [Person(1, "A", "B", files), Person(2, "C", "D", {"w.ipynb": WORK})]
    write(folder, {"in.zip": zipped(download(lms, people))})
    first, second = collect([folder / "in.zip"])
    assert second.beside == {}
    return first.beside


@pytest.mark.parametrize("lms", SYSTEMS)
def test_they_have_the_names_that_the_student_gave_them(tmp_path, lms):
    files = {"helpers.py": b"x = 1", "my_scan.pdf": b"%PDF", "rows.csv": b"a", "q.docx": b"PK"}
    assert handed_in(tmp_path, lms, files | {"w.ipynb": WORK}) == files


def test_canvas_numbering_is_undone_unless_it_is_the_students_own(tmp_path):
    names = ["helpers-1.py", "rows-2.csv", "figure-1.png", "q.pdf", "q-1.pdf"]
    found = handed_in(tmp_path, "canvas", dict.fromkeys(names, b"x") | {"w-1.ipynb": WORK})
    assert set(found) == {"helpers.py", "rows.csv", "figure-1.png", "q.pdf", "q-1.pdf"}


def test_a_zipped_kit_gives_the_students_own_files_by_their_paths_from_the_notebook(tmp_path):
    own = ["helpers.py", "pictures/a.png", "data/mine.csv"]
    kit = ["README.md", "environment.yml", "requirements.txt", "examples/03_work.json"]
    clutter = ["course_utils/plots.py", "env/pyvenv.cfg", "env/bin/x.py", "~$q.docx", ".DS_Store"]
    folder = {f"kit/{name}": b"x" for name in own + kit + clutter} | {"kit/w.ipynb": WORK}
    found = handed_in(tmp_path, "moodle", {"w.zip": zipped(folder), "scan.pdf": b"%PDF"})
    assert set(found) == {*own, "scan.pdf"}


def test_no_name_leads_out_of_the_notebooks_folder(tmp_path):
    found = handed_in(tmp_path, "canvas", {"../x.py": b"x", "w.ipynb": WORK})
    assert list(found) == ["x.py"]


def test_what_is_past_the_limits_is_named_for_the_marker(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "BESIDE_FILE_BYTES", 5)
    monkeypatch.setattr(limits, "BESIDE_FILES", 1)
    files = {"a.csv": b"a", "scan.pdf": b"%PDF-1.7", "helpers.py": b"x", "w.ipynb": WORK}
    found = handed_in(tmp_path, "canvas", files)
    assert set(found) == {"helpers.py", NOTE}
    assert b"scan.pdf" in found[NOTE] and b"a.csv" in found[NOTE]


@pytest.mark.parametrize("named_one_by_one", [False, True])
def test_in_a_plain_folder_a_file_goes_with_the_notebook_of_its_name(tmp_path, named_one_by_one):
    files = {"ada.ipynb": WORK, "ada.pdf": b"%PDF", "ada.png": b"x", "bob.ipynb": WORK}
    write(tmp_path, files)
    found = collect(sorted(tmp_path.iterdir()) if named_one_by_one else [tmp_path])
    assert [(h.sender.id, set(h.beside), h.named_by_file) for h in found] == [
        ("ada", {"ada.pdf", "ada.png"}, True),
        ("bob", set(), True),
    ]


def test_a_lone_notebook_gets_the_files_that_it_names_and_no_others(tmp_path):
    write(tmp_path, {"ada.ipynb": WORK, "helpers.py": b"x", "figure-1.png": b"x", "di.pdf": b"x"})
    found = {h.sender.id: set(h.beside) for h in collect([tmp_path])}
    assert found == {"ada": {"helpers.py", "figure-1.png"}, "di": set()}


def test_all_of_one_students_folder_is_theirs(tmp_path):
    assert not list(collect_one(tmp_path))
    [found] = collect_one(write(tmp_path, {"w.ipynb": WORK, "other.py": b"x", "q.pdf": b"x"}))
    assert set(found.beside) == {"other.py", "q.pdf"}
