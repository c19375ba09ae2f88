"""Gradebooks in the shapes that platforms export, and what their importers ask of them."""

import codecs
import csv
import io
from types import SimpleNamespace

import pytest
from openpyxl import Workbook

from arena.errors import ConfigError
from arena.report.gradebook import (
    CHANGED,
    NO_MARK,
    NO_ROW,
    OTHER_ROWS,
    SEVERAL,
    TO_CHECK,
    TOO_HIGH,
    Gradebook,
    fill,
)
from arena.spreadsheets import find_column
from arena.tournament.results.marks import MarkRow, MarkSheet
from arena.tournament.results.settings import MarkedPerson

WORKSHEET = """\ufeffID,"Vollständiger Name",Adresse,Gruppe,Bewertung,Bestwertung,\
"Zuletzt geändert (Bewertung)",Kommentar
Teilnehmer/in5,"Ada Sample",ada@example.org,Rot,,"100,00",-,"Zwei\r
""Zeilen"", ja"
Teilnehmer/in6,"Bo Sample",bo@example.org,Rot,,"100,00",-,
Teilnehmer/in7,"Cy Sample",cy@example.org,Blau,"12,00","100,00","Montag, 1. März 2027, 10:00",
"""
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Bot (4711),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,100.00,(read only)
"Sample, Ada",102,00101,asample,A,,0.00
"Sample, Bo",101,00102,bsample,A,,0.00
"Four, Edward",5008,00108,efour,A,,0.00
"""


def folder(name, number, mark):
    """Someone who is known only by the name of an export's folder."""
    return MarkRow(MarkedPerson(name, number, name, None), SimpleNamespace(mark=mark))


def listed(name, known_by, mark):
    """Someone whose ids and addresses a roster gave."""
    ids = tuple(text for text in known_by.split() if "@" not in text)
    addresses = tuple(text for text in known_by.split() if "@" in text)
    person = MarkedPerson(name, ids[0] if ids else None, name, None, ids=ids, addresses=addresses)
    return MarkRow(person, SimpleNamespace(mark=mark))


def filled(file, column, *people):
    gradebook = Gradebook(file if isinstance(file, bytes) else file.encode(), "book.csv")
    chosen = find_column(gradebook.headings, column)
    filling = fill(gradebook, MarkSheet("Bot", (), people), chosen)
    return gradebook.with_cells(chosen, filling.cells), filling


def marks_in(text, column, *people):
    data, _ = filled(text, column, *people)
    return [row[column] for row in csv.DictReader(io.StringIO(data.decode()))]


@pytest.mark.parametrize("number", ["5", "7", "99", None])
def test_a_groups_mark_goes_to_its_members_whoever_has_its_number(number):
    text = WORKSHEET.replace(",Gruppe,", ",Ryhmä,")
    assert marks_in(text, "Bewertung", folder("Rot", number, 50)) == ["50", "50", "12,00"]


def test_moodles_worksheet_keeps_what_its_importer_reads():
    """It wants the headings in the teacher's language and cuts "Participant " off by its length.

    It skips a grade if the row's date is older than its own, and takes the comments back in.
    """
    data, filling = filled(WORKSHEET, "5", folder("Ada Sample", "5", 1.3))
    assert data.decode() == WORKSHEET.replace("Rot,,", 'Rot,"1,3",', 1)
    assert filling.lists[OTHER_ROWS] == [
        "Row 3 (Teilnehmer/in6, Bo Sample, bo@example.org)",
        "Row 4 (Teilnehmer/in7, Cy Sample, cy@example.org)",
    ]


def test_moodles_grade_import_keeps_the_marks_that_it_would_clear():
    """It takes an empty cell for "no grade", and finds people by the exact text of their id."""
    text = "First name,Last name,ID number,Bot (Real)\nAda,Sample,00101,-\nBo,Sample,00102,12.00\n"
    data, filling = filled(
        text, "Bot (Real)", listed("Ada Sample", "101", "1,3"), listed("Bo Sample", "102", None)
    )
    assert data.decode() == text.replace(",-", ",1.3")
    assert (filling.lists[CHANGED], filling.lists[NO_MARK], filling.is_complete) == (
        [],
        ["Bo Sample, id 102"],
        True,
    )


@pytest.mark.parametrize(("separator", "sign"), [(",", "."), (";", ",")])
def test_canvas_keeps_its_own_rows_and_gets_no_new_column(separator, sign):
    """Its importer makes an assignment of any new column, and reads "Points Possible" back.

    It finds the separator by the first three lines having as many cells.
    """
    text = CANVAS.replace(",", separator).replace(".", sign)
    data, _ = filled(text, "Bot (4711)", folder("sampleada", "102", 7.5))
    assert data.decode() == text.replace(f"A{separator}", f"A{separator}7{sign}5", 1)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("bom", "encoding"), [(b"", "utf-8"), (b"", "cp1252"), (codecs.BOM_UTF16_LE, "utf-16-le")]
)
@pytest.mark.parametrize("start", ["", "sep=\t\n"])
def test_every_other_byte_stays(newline, bom, encoding, start):
    def saved(ada, zoe):
        lines = [
            '"Last Name"\t"First Name"\t"Username"\t"Bot [Total Pts: 100] |7"',
            f'"Sample"\t Ada \t"#asample"\t{ada}',
            "",
            f'"Müller"\t"Zoë"\tzm{zoe}',
        ]
        return bom + (start + "\n".join(lines)).replace("\n", newline).encode(encoding)

    people = listed("Ada Sample", "ASample", 50), listed("Zoë Müller", "zm", 'A "+"')
    assert filled(saved('""', ""), "4", *people)[0] == saved("50", '\t"A ""+"""')


def test_ids_that_collide_between_columns_are_settled_by_the_names():
    people = listed("Ada Sample", "101 102", 1), listed("Bo Sample", "102 101", 2)
    people += listed("Ed Four", "00108", 4), listed("Di Gone", "5008 00108", 5)
    assert marks_in(CANVAS, "Bot (4711)", *people)[2:] == ["1", "2", "4"]


@pytest.mark.parametrize(
    "people",
    [
        [folder("Uma Other", "101", 1), folder("Vi Other", "102", 2)],
        [listed("Uma Other", "00101", 1), listed("Vi Other", "00102", 2)],
        [folder("Four", "5008", 1)],
        [folder("A", "1", 1)],
        [listed("Ada Sample", "00999 other@example.org", 1)],
    ],
)
def test_a_number_or_a_word_alone_reaches_nobody(people):
    with pytest.raises(ConfigError, match="matches anyone"):
        filled(CANVAS, "Bot (4711)", *people)


def test_an_id_beside_a_classmates_name_does_not_count():
    text = "Name,Id,Mark\nAda Sample,1,\nBo Sample,2,\nCy Sample,3,\n"
    people = [listed("Ada Sample", "1", 1), listed("Bo Sample", "2", 2)]
    people += [listed("Di Sample", "3", 4), listed("Cy Sample", "9", 3)]
    assert marks_in(text, "Mark", *people) == ["1", "2", ""]


def test_namesakes_are_told_apart_by_number_or_left_alone():
    text = "Id,Name,Grade\nParticipant 1,Sam Roe,\nParticipant 2,Sam Roe,\nParticipant 3,Al Bee,\n"
    assert marks_in(text, "Grade", folder("Sam Roe", "2", 5)) == ["", "5", ""]
    people = folder("Sam Roe", "1", 5), folder("Al Bee", "8", 6)
    assert marks_in(text, "Grade", *people) == ["5", "", ""]
    _, filling = filled(text, "Grade", folder("Sam Roe", "7", 5), folder("Al Bee", "8", 6))
    assert (filling.cells, filling.lists[TO_CHECK]) == (
        {4: "6"},
        ["Al Bee, id 8: Row 4 (Participant 3, Al Bee)"],
    )
    assert (
        filling.lists[SEVERAL] == ["Sam Roe, id 7: 5 (row 2 and row 3)"] and not filling.is_complete
    )
    _, filling = filled(text, "Grade", folder("Al Bee", "8", 6), folder("Al Bee", "9", None))
    assert (filling.cells, filling.lists[SEVERAL]) == ({}, ["Al Bee, id 8: 6 (row 4)"])


def test_groups_whose_names_differ_only_in_signs_are_not_one():
    text = "Team,Name,Mark\nA+,Ada Sample,\nA-,Bo Sample,\n12,Cy Sample,\n12,Di Sample,\n"
    people = folder("A+", "1", 5), folder("12", "2", 6)
    assert marks_in(text, "Mark", *people) == ["5", "", "6", "6"]
    assert marks_in(text, "Mark", folder("A", "1", 5), people[1]) == ["", "", "6", "6"]


def test_groups_and_people_of_one_export_each_find_their_rows():
    text = "Name,Username,Group,Mark\nAnn Rot,ar,Red,\nBob Rot,br,Red,\nCy Young,cy,,\n"
    blackboard = listed("Red", "Red", 5), listed("Cy Young", "cy", 6)
    brightspace = folder("Red", "5003", 5), folder("Cy Young", "5004", 6)
    for people in blackboard, brightspace:
        assert marks_in(text, "Mark", *people) == ["5", "5", "6"]


def test_a_partners_name_and_address_do_not_count():
    text = (
        "Name,Email,Partner,Partner's email,Mark\n"
        "Ada One,ada@x,Bo Two,bo@x,\nBo Two,bo@x,Ada One,ada@x,\nNia Not,nia@x,Cy Gone,cy@x,\n"
    )
    people = listed("Ada One", "ada@x", 1), listed("Bo Two", "bo@x", 2)
    assert marks_in(text, "Mark", *people, listed("Cy Gone", "cy@x", 3)) == ["1", "2", ""]


def test_an_id_beside_another_name_is_listed_and_a_number_there_is_void():
    text = "Name,Id,Mark\nAda One,a1,\nOmar Other,bo,\nUma Other,300,\n"
    people = listed("Ada One", "a1", 1), listed("Bo Two", "bo", 2), listed("Cy Three", "300", 3)
    _, filling = filled(text, "Mark", *people)
    assert filling.cells == {2: "1", 3: "2"}
    assert filling.lists[TO_CHECK] == ["Bo Two, id bo: Row 3 (Omar Other, bo)"]
    assert filling.lists[NO_ROW] == ["Cy Three, id 300: 3"]


def test_an_address_and_an_id_that_disagree_fill_nothing():
    text = "Name,Id,Address,Mark\nSam Roe,1,a@example.org,\nSam Roe,2,b@example.org,\n"
    assert marks_in(text, "Mark", listed("Sam Roe", "1 b@example.org", 5)) == ["", ""]
    assert marks_in(text, "Mark", listed("Samuel", "B@example.org", 5)) == ["", "5"]


def test_a_file_without_names_needs_the_exact_id():
    people = listed("Ada Sample", "0101", 1), listed("Bo Sample", "0102", 2)
    assert marks_in("Number,Mark\n101,\n0102,\n0101,\n", "Mark", *people) == ["", "2", "1"]
    people = listed("Ada Sample", "7 ada", 1), listed("Bo Sample", "8 bo", 2)
    assert marks_in("Username,Mark\n#bo,\ncy,\nada,\n", "Mark", *people) == ["2", "", "1"]


def test_anonymous_marking_goes_by_the_participants_number():
    text = "ID,Status,Note\nTeilnehmer/in5,Abgegeben,\nTeilnehmer/in6,Abgegeben,\n"
    assert marks_in(text, "Note", folder("Teilnehmerin", "6", 2)) == ["", "2"]


def test_a_mark_that_is_there_already_is_not_written_again():
    data, filling = filled(WORKSHEET, "Bewertung", folder("Blau", "1", 12))
    assert (data.decode(), filling.cells, filling.lists[CHANGED]) == (WORKSHEET, {}, [])


@pytest.mark.parametrize(
    ("text", "assignment", "column"),
    [
        (WORKSHEET, "cup", 4),
        (CANVAS, "bot", 5),
        (CANVAS, "Section", None),
        ("Name,Mark\nAda,\n", "cup", 1),
        ("Name,Grade\nAda,9\n", "cup", None),
        ("Name,Quiz,Comment (quiz)\nAda,,\n", "cup", None),
    ],
)
def test_a_column_is_taken_unasked_only_if_it_is_certain(text, assignment, column):
    assert Gradebook(text.encode(), "book.csv").certain_column(assignment) == column


def test_a_mark_above_the_rows_own_maximum_is_not_written():
    people = folder("Ada Sample", "5", 100.5), folder("Bo Sample", "6", 100)
    other = "Name,Bot,Bot - Max Points\nAda Sample,,100\nBo Sample,,100\n"
    for text, column in (WORKSHEET, "Bewertung"), (other, "Bot"):
        _, filling = filled(text, column, *people)
        assert filling.cells == {3: "100"} and not filling.is_complete
        assert len(filling.lists[TOO_HIGH]) == 1
    assert marks_in(other.replace("Bot - Max", "Quiz"), "Bot", *people) == ["100.5", "100"]


def test_a_member_of_several_groups_is_reported():
    text = 'Name,Group,Mark\nAda One,Red,\nBo Two,"Red, Lab Tue",\nCy Three,"Blue, Lab Tue",\n'
    _, filling = filled(text, "Mark", folder("Red", "1", 5))
    assert filling.cells == {2: "5"} and not filling.is_complete
    assert filling.lists[SEVERAL] == ["Row 3 (Bo Two, Red, Lab Tue)"]


def test_what_cannot_be_filled_is_refused():
    ada = folder("Ada Sample", "5", "Ж")
    for column in "123":
        with pytest.raises(ConfigError, match="says who is who"):
            filled(WORKSHEET, column, ada)
    with pytest.raises(ConfigError, match="is read only"):
        filled(CANVAS, "Current Score", folder("sampleada", "102", 1))
    with pytest.raises(ConfigError, match="cannot take the marks"):
        filled(WORKSHEET[1:].encode("cp1252"), "Bewertung", ada)
    workbook = io.BytesIO()
    Workbook().save(workbook)
    with pytest.raises(ConfigError, match="Export the gradebook as CSV"):
        Gradebook(workbook.getvalue(), "book.xlsx")
