import csv
import io

import pytest

from grader.errors import Refusal
from grader.intake.matching import Sender, match
from grader.intake.roster import read_roster
from tests.intake.samples import SYSTEMS, gradebook, small_class, write


@pytest.fixture
def read(tmp_path):
    def read(data):
        data = data.encode() if isinstance(data, str) else data
        return read_roster(write(tmp_path, {"class.csv": data}) / "class.csv")

    return read


@pytest.mark.parametrize("lms", SYSTEMS)
@pytest.mark.parametrize("delimiter", ",;\t")
def test_each_gradebook_lists_its_students_and_no_one_else(read, lms, delimiter):
    people = small_class()
    roster = read(gradebook(lms, people, delimiter=delimiter))
    assert roster.lms.name == lms.replace("gradescope", "")
    assert [(s.id, s.name) for s in roster.students] == [(p.roster_id(lms), p.name) for p in people]


@pytest.mark.parametrize("lms", SYSTEMS)
def test_the_order_of_the_columns_does_not_matter(read, lms):
    roster, text = read(gradebook(lms, small_class())), io.StringIO()
    csv.writer(text).writerows(row[::-1] for row in roster.table.rows)
    assert read(text.getvalue()).students == roster.students


PLAIN = "id,name\n007,Renée Ångström\n008,Wei Tan\n"


@pytest.mark.parametrize(
    "data",
    [
        *(PLAIN.encode(code) for code in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace(",", " , ").replace("é", "e\u0301"),
        "Class list, spring\n\n" + PLAIN + ",\n\n",
        "```\n" + PLAIN.replace("007", "007.0") + "```",
        "Student,ID,Section\nRenée Ångström,007,A\nWei Tan,008,A",
        "sep=;\n" + PLAIN.replace(",", ";"),
        "Surname,First name,Student ID\nÅngström,Renée,007\nTan,Wei,008",
    ],
)
def test_a_plain_roster_reads_the_same_however_it_was_saved(read, data):
    students = read(data).students
    assert [(s.id, s.name) for s in students] == [("007", "Renée Ångström"), ("008", "Wei Tan")]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "no column that identifies"),
        ("ada\nbob\n", "no column that identifies"),
        ("id,name\n", "no students"),
        ("id,name\n1,A\n1,B\n", "Rows 2 and 3 .* same id"),
        ("name\nWei Tan\nWei Tan\n", "same id"),
        ("id,name\n1,A\n,B\n", "Row 3 .* no id"),
        ("name,id\nA,1\nTan, Wei,2\nB,3\n", "Row 3 .* more cells"),
        ('id,name\n1,"A\n2,B\n', "quote"),
        ("id,name\n4.1E+11,A\n", "spreadsheet"),
        (b"PK\x03\x04", "save it as CSV"),
    ],
)
def test_a_roster_that_could_be_misread_is_refused_with_the_cause(read, data, cause):
    with pytest.raises(Refusal, match=cause):
        read(data)


def ids(matches):
    return {sender.id: found.student and found.student.id for sender, found in matches.items()}


@pytest.mark.parametrize("lms", ["canvas", "moodle", "blackboard", "gradescope"])
def test_ids_tell_namesakes_apart(read, lms):
    people = small_class()
    senders = [Sender(p.id(lms), p.name, lms) for p in people]
    assert ids(match(read(gradebook(lms, people)), senders)) == {s.id: s.id for s in senders}


def test_a_namesake_is_asked_about_even_if_the_other_handed_in_nothing(read):
    roster = read(gradebook("brightspace", small_class()))
    [found] = match(roster, [Sender("41", "Wei Tan", "brightspace")]).values()
    assert found.student is None
    assert "u_3@example.org" in found.question and "grader match 41" in found.question


def test_two_senders_never_share_a_row_by_name(read):
    senders = [Sender(id, "Oskar Lind", "brightspace") for id in ("41", "42")]
    assert ids(match(read(gradebook("brightspace", small_class())), senders)) == {
        "41": None,
        "42": None,
    }


@pytest.mark.parametrize("lms", ["canvas", "moodle", "blackboard", "gradescope"])
def test_a_stranger_with_a_students_name_is_not_that_student(read, lms):
    people = small_class()
    senders = [Sender(people[0].id(lms), people[0].name, lms), Sender("99", "Oskar Lind", lms)]
    assert match(read(gradebook(lms, people)), senders)[senders[1]].student is None


def test_a_private_number_that_equals_a_roster_id_by_chance_is_no_match(read):
    senders = [Sender("007", "Wei Tan", "moodle"), Sender("9", "ångströmrenée", "canvas")]
    assert ids(match(read(PLAIN), senders)) == {"007": "008", "9": "007"}


def test_an_anonymous_moodle_worksheet_matches_participants_but_no_group(read):
    roster = read("Identifier,Grade,Last modified (grade)\nParticipant 31,,-\nParticipant 32,,-")
    senders = [Sender("31", "Participant", "moodle"), Sender("32", "Group B", "moodle")]
    assert ids(match(roster, senders)) == {"31": "31", "32": None}


@pytest.mark.parametrize(
    "sender", [Sender("7001", "ngstrmrene", "canvas"), Sender("30003", "Team A-Wei Tan", "moodle")]
)
def test_a_name_as_older_downloads_wrote_it_still_agrees(read, sender):
    assert ids(match(read(gradebook(sender.lms, small_class())), [sender])) == {
        sender.id: sender.id
    }


def test_a_folder_may_be_named_by_any_id_an_email_or_a_name(read):
    senders = [Sender(id, id) for id in ("03", "U_4@example.org", "Lind_Oskar")]
    found = ids(match(read(gradebook("gradescope", small_class())), senders))
    assert list(found.values()) == ["000003", "000004", "000005"]


@pytest.mark.parametrize(("lms", "number"), [("canvas", "7001"), ("moodle", "30001")])
@pytest.mark.parametrize("source", ["", "gradescope", "blackboard"])
def test_a_student_number_is_not_taken_for_an_lmss_private_number(read, lms, number, source):
    sender = Sender(number, "Ida Holm" if source else number, source)
    found = match(read(gradebook(lms, small_class())), [sender])[sender]
    assert found.student is None and "grader match" in found.question


def test_a_student_number_finds_its_owner_though_it_is_anothers_canvas_id(read):
    roster = read("Student,ID,SIS User ID,Section\nIda Holm,71,72,A\nJon Ruiz,72,73,A")
    assert ids(match(roster, [Sender("72", "72")])) == {"72": "71"}


@pytest.mark.parametrize("lms", ["canvas", "moodle", "brightspace", "gradescope"])
def test_a_number_from_another_list_does_not_outweigh_the_name(read, lms):
    found = ids(match(read(PLAIN), [Sender("007", "Wei Tan", lms), Sender("8", "Ida Holm", lms)]))
    assert found == {"007": "008", "8": None}


@pytest.mark.parametrize("lms", ["canvas", "moodle", "brightspace"])
@pytest.mark.parametrize("text", ["id\n1\n2", "id,name\n1,Wei Tan\n2,Wei Tan"])
def test_a_private_number_settles_nothing_in_a_list_that_is_not_its_own(read, lms, text):
    assert ids(match(read(text), [Sender("1", "Wei Tan", lms)])) == {"1": None}


def test_one_person_can_come_from_two_sources(read):
    senders = [Sender("41", "Wei Tan", "brightspace"), Sender("008", "008")]
    found = match(read(PLAIN), senders).values()
    assert [(each.student.id, each.by_id) for each in found] == [("008", False), ("008", True)]


def test_a_name_that_merely_ends_like_anothers_does_not_agree(read):
    sender = Sender("30003", "Liwei Tan", "moodle")
    assert ids(match(read(gradebook("moodle", small_class())), [sender])) == {"30003": None}


def test_blackboards_preview_user_is_not_in_the_class(read):
    roster = read("Last Name,Username,Availability\nHolm,ida,Yes\nKim,kim_previewuser,Yes")
    assert [row.id for row in roster.students] == ["ida"]


@pytest.mark.parametrize(
    ("lms", "delimiter", "suffix"),
    [("blackboard", "\t", ".xls"), ("blackboard", ",", ".csv"), ("canvas", ";", ".csv")],
)
def test_an_export_has_the_suffix_that_its_lms_reads_it_by(read, lms, delimiter, suffix):
    assert read(gradebook(lms, small_class(), delimiter=delimiter)).suffix == suffix
