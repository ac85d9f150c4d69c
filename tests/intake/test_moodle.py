"""Moodle's offline grading worksheet, in English and in other languages."""

import csv
import io
from datetime import datetime

import pytest

from grader.errors import Refusal
from grader.intake.roster import parse_roster
from grader.lms import dates
from grader.reports.columns import choose_column, filled

ENGLISH = {
    "headings": "Identifier|Full name|Email address|Status|Allow submissions from|Due date|"
    "Cut-off date|Grade|Maximum grade|Grade can be changed|Last modified (submission)|"
    "Last modified (grade)|Feedback comments",
    "participant": "Participant ",
    "states": ("Submitted for grading", "Draft (not submitted)", "Extension granted until: "),
    "yes, no": ("Yes", "No"),
    "date": "Tuesday, {} May 2027, 4:30 PM",
}
GERMAN = {
    "headings": "ID|Vollständiger Name|E-Mail-Adresse|Status|Abgabebeginn|Fälligkeitsdatum|"
    "Letzte Abgabemöglichkeit|Bewertung|Bestwertung|Bewertung kann geändert werden|"
    "Zuletzt geändert (Abgabe)|Zuletzt geändert (Bewertung)|Feedback als Kommentar",
    "participant": "Teilnehmer/in",
    "states": ("Zur Bewertung abgegeben", "Entwurf (nicht abgegeben)", "Verlängert bis: "),
    "yes, no": ("Ja", "Nein"),
    "date": "Dienstag, {}. Mai 2027, 16:30",
}
SPANISH = {
    "headings": "Identificador|Nombre completo|Dirección de correo|Estado|Desde|Fecha de entrega|"
    "Fecha límite|Calificación|Calificación máxima|Puede cambiarse|Última modificación (entrega)|"
    "Última modificación (calificación)|Comentarios",
    "participant": "Participante",
    "states": ("Enviado para calificar", "Borrador (no enviado)", "Plazo ampliado hasta: "),
    "yes, no": ("Sí", "No"),
    "date": "martes, {} de mayo de 2027, 16:30",
}
in_each_language = pytest.mark.parametrize("language", [ENGLISH, GERMAN, SPANISH])


def worksheet(language, maximum="40", without=(), grade=""):
    """Ida is ordinary, Jon has an extension, Kai a later due date, and Lea a locked draft."""
    (sent, draft, until), (yes, no) = language["states"], language["yes, no"]
    on = language["date"].format
    people = [
        ("Ida Holm", sent, on(4), yes),
        ("Jon Ruiz", f"{sent} - {until}{on(11)}", on(4), yes),
        ("Kai Wong", sent, on(18), yes),
        ("Lea Roth", draft, on(4), no),
    ]
    rows = [language["headings"].split("|")]
    for number, (name, status, due, changeable) in enumerate(people, 61):
        who = [f"{language['participant']}{number}", name, f"{name[:3]}@example.org"]
        rows.append([*who, status, "", due, "", grade, maximum, changeable, on(25), "-", ""])
    text = io.StringIO()
    csv.writer(text).writerows([c for i, c in enumerate(row) if i not in without] for row in rows)
    return parse_roster(text.getvalue().encode("utf-8-sig"), "the worksheet")


def may(day):
    return datetime(2027, 5, day, 16, 30)


@in_each_language
def test_each_rows_dates_and_state_are_read(language):
    roster = worksheet(language)
    assert roster.lms.per_assignment
    assert [(s.id, s.name, s.time, s.due, s.extension, s.draft) for s in roster.students] == [
        ("61", "Ida Holm", may(25), may(4), None, False),
        ("62", "Jon Ruiz", may(25), may(4), may(11), False),
        ("63", "Kai Wong", may(25), may(18), None, False),
        ("64", "Lea Roth", may(25), may(4), None, True),
    ]


@in_each_language
@pytest.mark.parametrize("without", [(), (4, 5, 6), (1, 2), (2,), (1, 2, 4, 5, 6, 12)])
@pytest.mark.parametrize(("maximum", "grade"), [("40", ""), ("40", "40"), ("40,00", "")])
def test_the_grade_and_the_lock_are_found_whichever_columns_there_are(
    language, without, maximum, grade
):
    roster = worksheet(language, maximum, without, grade)
    column = choose_column(roster, "03_work", "Week 3", None)
    assert (column.heading, column.scale(20)) == (language["headings"].split("|")[7], 2)
    locked = [bool(roster.lms.protected(roster, row, column)) for row in roster.students]
    assert locked == [False, False, False, True]
    assert roster.students[1].extension == may(11)


@in_each_language
def test_an_assignment_graded_on_a_scale_is_refused(language):
    with pytest.raises(Refusal, match="not a number of points"):
        choose_column(worksheet(language, "Fail\nPass"), "03_work", "Week 3", None).scale(20)


def test_extra_credit_stops_at_the_maximum_because_moodle_would_skip_the_row():
    roster = worksheet(ENGLISH)
    written = filled(roster, choose_column(roster, "03_work", "Week 3", None), {1: 43.5, 2: 39.5})
    assert [row[7] for row in parse_roster(written, "").table.rows[1:3]] == ["40", "39.5"]


def test_a_due_date_that_a_spreadsheet_has_rewritten_is_refused_rather_than_ignored():
    text = "".join(worksheet(ENGLISH).table.lines)
    text = text.replace("Tuesday, 18 May 2027, 4:30 PM", "05/06/2027 16:30")
    with pytest.raises(Refusal, match="row 4 .* '05/06/2027 16:30'"):
        parse_roster(text.encode(), "the worksheet")


def test_a_plain_roster_with_lettered_ids_and_a_shared_number_is_no_worksheet():
    rows = [f"stud{n},Name {n},{n}@example.org,A,,2027,x,y" for n in (1, 2)]
    roster = parse_roster("\n".join(["id,name,email,group,mark,year,a,b", *rows]).encode(), "")
    assert [row.id for row in roster.students] == ["stud1", "stud2"]


@pytest.mark.parametrize(
    "text",
    [
        "Tuesday, 2 March 2027, 1:05 PM",
        "Tuesday, March 2, 2027, 1:05\N{NARROW NO-BREAK SPACE}pm",
        "mardi 2 mars 2027, 13:05",
        "martedì, 2 marzo 2027, 13:05",
        "terça-feira, 2 de março de 2027 às 13:05",
        "dinsdag, 2 maart 2027, 13:05",
        "tiistai, 2. maaliskuuta 2027, 13.05",
        "вторник, 2 марта 2027, 13:05",
        "2027. március 2., kedd, 13:05",
        "2027年 03月 2日(火曜日) 13:05",
        "2027年 03月 2日(週二) 下午 1:05",
    ],
)
def test_a_date_is_read_in_the_teachers_language(text):
    assert dates.read_time(text) == datetime(2027, 3, 2, 13, 5)


@pytest.mark.parametrize("text", ["", "-", "02/03/2027 13:05", "31 February 2027, 13:05", "10.00"])
def test_what_is_not_certainly_a_date_is_none(text):
    assert dates.read_time(text) is None


def test_no_word_names_two_months():
    seen = {}
    for language in dates.LANGUAGES:
        for word, month in dates.months(language).items():
            assert seen.setdefault(word, month) == month, (language, word)


def test_a_worksheet_that_cannot_be_read_by_position_is_not_taken_for_a_plain_roster():
    text = io.StringIO()
    csv.writer(text).writerows(row[::-1] for row in worksheet(GERMAN).table.rows)
    with pytest.raises(Refusal, match="Moodle grading worksheet"):
        parse_roster(text.getvalue().encode(), "the worksheet")


def test_an_extension_survives_a_word_processors_dash():
    text = "".join(worksheet(ENGLISH).table.lines).replace(" - ", " \N{EN DASH} ")
    assert parse_roster(text.encode(), "").students[1].extension == may(11)


def test_semicolons_alone_do_not_bring_a_decimal_comma_that_moodle_would_cut_at():
    text = "Identifier;Grade;Maximum grade;Last modified (grade)\nParticipant 1;{};40;-\n"
    roster = parse_roster(text.format("").encode(), "")
    column = choose_column(roster, "03_work", "Week 3", None)
    assert filled(roster, column, {1: 7.75}) == text.format("7.75").encode()
