"""A zero is certain or it is flagged, and so is work that may not be the student's own."""

import json
import re
import sysconfig
from pathlib import Path

import pytest

from grader.course import Course
from grader.records import Doubt
from tests.gradebook.test_real_runs import finish, grade
from tests.gradebook.tiny import DOUBLE, ipynb, work

ESSAY = (
    "Doubling a number is the same as adding it to itself, because multiplication by a whole "
    "number is only repeated addition, and here it is repeated just once, as my aunt showed me."
)


def with_saved_pass(content, exercise, python):
    notebook = json.loads(content)
    notebook["metadata"] = {"language_info": {"name": "python", "version": python}}
    notebook["cells"][1]["outputs"] = [
        {
            "output_type": "display_data",
            "data": {"text/plain": f"{exercise}: passes all its public examples."},
            "metadata": {"check": {"name": exercise, "state": "passed"}},
        }
    ]
    return json.dumps(notebook).encode()


def test_a_saved_pass_that_fails_here_is_flagged_and_earns_nothing(real_teacher):
    failing = work("ada", double="np.trapz(x)")
    files = {"ada.ipynb": with_saved_pass(failing, "double", "3.99.0"), "bob.ipynb": failing + b" "}
    real_teacher.receives(files)
    finish(grade())
    assert real_teacher.sees("ada", "score", "flags") == (2, ["machine"])
    assert "Python 3.99.0" in real_teacher.feedback("ada")
    assert real_teacher.sees("bob", "score", "flags") == (2, [])


@pytest.mark.slow
def test_installing_a_missing_library_repairs_the_score(real_teacher):
    real_teacher.receives(
        {"ada.ipynb": work("ada", double="__import__('a_rare_library').twice(x)")}
    )
    finish(grade())
    assert real_teacher.sees("ada", "score", "flags") == (2, ["missing_library"])
    module = Path(sysconfig.get_path("purelib"), "a_rare_library.py")
    module.write_text("def twice(x):\n    return 2 * x")
    try:
        assert "1 score changed" in finish(grade())
    finally:
        module.unlink()
    assert real_teacher.sees("ada", "score", "flags") == (6, [])


@pytest.mark.parametrize(
    ("kind", "flags"), [("overwritten_data", ["overwritten_data"]), ("sorted_rows", [])]
)
def test_full_marks_are_flagged_only_if_they_may_be_too_many(teacher, reading_pool, kind, flags):
    reading_pool.doubt = Doubt(kind, "A reason.")
    teacher.grades({"ada.ipynb": work("ada")})
    assert teacher.sees("ada", "score", "flags") == (6, flags)


def test_an_untouched_question_with_a_pdf_beside_it_waits_for_a_marker(teacher):
    files = {"ada/hw.ipynb": work("ada"), "ada/proof.pdf": b"%PDF-1.7", "bob/hw.ipynb": work("bob")}
    teacher.grades(files)
    assert (teacher.sees("ada", "total"), teacher.sees("bob", "total")) == (None, 6)
    assert "proof.pdf" in teacher("status", "01", "ada")


def test_the_master_and_a_classmates_file_plus_a_newline_are_flagged(teacher):
    own = work("ada", written=ESSAY)
    master = Path(f"solutions/{DOUBLE}.ipynb").read_bytes()
    teacher.grades({"ada.ipynb": own, "bob.ipynb": own + b"\n", "cy.ipynb": master})
    flags = {student: entry["flags"] for student, entry in teacher.results().items()}
    assert flags == {"ada": ["copy"], "bob": ["copy"], "cy": ["master_copy"]}


def test_a_file_from_a_kit_that_lacked_an_exercise_is_flagged(teacher):
    cells = [(cell.kind, cell.source) for cell in Course.find().assignments[DOUBLE].released]
    old_kit = ipynb(*cells).replace(b"raise NotImplementedError", b"return 2 * x")
    teacher.grades({"ada.ipynb": old_kit})
    master = Path(f"solutions/{DOUBLE}.ipynb")
    master.write_text(master.read_text().replace("def triple(x)", "def triple(x, y)"))
    teacher("grade")
    assert teacher.sees("ada", "flags") == ["other_edition"]


def test_only_a_failed_answer_is_flagged_for_an_old_kits_given_code(teacher):
    master = Path(f"solutions/{DOUBLE}.ipynb")
    notebook = json.loads(master.read_text().replace("return 3 * x", "return factor * x"))
    notebook["cells"][1:1] = json.loads(ipynb(("code", "factor = 3")))["cells"]
    master.write_text(json.dumps(notebook))
    kit = ipynb(*((cell.kind, cell.source) for cell in Course.find().assignments[DOUBLE].released))
    answered = b'"def triple(x):\\n    return 3 * x"'
    teacher.grades(
        {"ada.ipynb": kit, "bob.ipynb": re.sub(rb'"def triple.*?Error"', lambda _: answered, kit)}
    )
    master.write_text(master.read_text().replace("factor = 3", "factor = 4"))
    teacher("grade")
    assert "other_edition" in teacher.sees("ada", "flags")
    assert teacher.sees("bob", "flags") == []


def test_data_drawn_with_another_students_id_is_flagged(teacher, reading_pool):
    reading_pool.student_ids = {"By ada": "ada", "By bob": "ada", "By cy": "x", "By dee": "x"}
    teacher.grades({f"{who}.ipynb": work(who) for who in ("ada", "bob", "cy", "dee", "eve")})
    flagged = [student for student, entry in teacher.results().items() if entry["flags"]]
    assert flagged == ["ada", "bob", "cy", "dee"]
    assert "another student's id" in teacher("status", "01", "bob")
