import io
import zipfile
from dataclasses import replace

import pytest
from openpyxl import Workbook

from arena.errors import ConfigError
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.roster.invitations import invite
from arena.ladder.registry.roster.listing import ColumnChoice, Columns, Listing, list_people
from arena.ladder.registry.roster.recognition import identifiers
from arena.spreadsheets import read_sheets


def read(data, **choice):
    data = data.encode() if isinstance(data, str) else data
    sheets = read_sheets(data, "class.csv")
    return list_people(Columns(sheets, "class.csv", ColumnChoice(**choice)), "pick it")


def names(listing):
    return [person.name for person in listing.people]


@pytest.mark.parametrize(
    "data",
    [
        "Zoë Roy\nBo Li\n",
        "\ufeffName,Email\r\nZoë Roy,z@x\r\n,\r\n Bo  Li ,b@x",
        "sep=;\rID;Prénom;Nom\r1;Zoë;Roy\r2;Bo;Li\r".encode("cp1252"),
        "Last name\tFirst_Name\nRoy\tZoë\nLi\tBo\n".encode("utf-16"),
        "Student,ID\n    Points Possible,\nZoë Roy,1\nBo Li,2\nTest Student,3\n",
        'Student,Team\na,"Zoë Roy"\nb,Zoë Roy\nc,Bo Li\n',
        "Tournoi d'écarté;;\nNom;Prénom;Courriel\nRoy;Zoë;z@x\nLi;Bo;b@x\n".encode("cp1252"),
        "Tournoi, 2027\n\nNom de famille;Prénom\nRoy;Zoë\nLi;Bo\nMoyenne;\n",
        "Name:,Games 101\nName,Score\nZoë Roy,1\nName,Score\nBo Li,\nExported on 3 May 2027,\n",
        "Class list\nName\nZoë Roy\nBo Li\n2 students\n",
        "Name;Vorname;Matrikelnummer\nRoy;Zoë;01\nLi;Bo;02\n",
        "Name,First name\nZoë Roy,Zoë\nBo Li,Bo\n",
        "Nombre;Apellido(s);Dirección de correo\nZoë;Roy;z@x\nBo;Li;b@x\n",
        "Name (last),Name (first)\nRoy,Zoë\nLi,Bo\n",
        "Student Last Name,Student First Name\nRoy,Zoë\nLi,Bo\n",
        "Cognome,Nome\nRoy,Zoë\nLi,Bo\n",
        "Last Name,First Name,Email,Quiz\nDate,,,3\nOpen Tasks,,,\nRoy,Zoë,z@x,\nLi,Bo,b@x,",
        '"identifier","github_username","github_id","name"\nz,zr,1,Zoë Roy\nBo Li,,,\n',
        "Zoë Roy <z@x.org>\nBo Li <b@x.org>\n",
        "z@x.org;Zoë Roy\nb@x.org;Bo Li\n",
        "Student,Name\n1001,Zoë Roy\n1002,Bo Li\n",
    ],
    ids=lambda data: ascii(data[:20]),
)
def test_a_roster_as_people_save_it(data):
    assert names(read(data)) == ["Zoë Roy", "Bo Li"]


@pytest.mark.parametrize(
    ("text", "encoding", "name"),
    [
        ("Nom;Prénom\nModèle;Noël\n", "cp1252", "Noël Modèle"),
        ("Nombre;Apellidos\nIñigo;Muñoz Uno\n", "cp1252", "Iñigo Muñoz Uno"),
        ("Navn\nSøren Ærø\n", "cp1252", "Søren Ærø"),
        ("Imię;Nazwisko\nŁucja;Przykład\n", "cp1250", "Łucja Przykład"),
        ("Имя;Фамилия\nИван;Образцов\n", "cp1251", "Иван Образцов"),  # noqa: RUF001
        ("Prénom,Nom\nÉlodie,Modèle\n", "mac_roman", "Élodie Modèle"),
        ("Voornaam;Tussenvoegsel;Achternaam\nJan;van;Voorbeeld", "ascii", "Jan van Voorbeeld"),
        ("Name\nRoy, Zoë\n", "utf-8", "Roy, Zoë"),
    ],
)
def test_names_keep_their_letters(text, encoding, name):
    assert names(read(text.encode(encoding))) == [name]


def test_names_that_are_also_words_stay():
    people = ["Total Recall", "Ada", "Student", "Page Turner", "Li, Bo", "Team 2", "Data Miners"]
    assert names(read("\n".join(people))) == people


def test_every_row_is_a_person_or_is_reported():
    listing = read(
        "Games 101\nLast Name,First Name,Email\nPoints,,\nSample,Ada,a@x\n,,c@x\n"
        "Sample,Ada,A@x\nSample,Jr,Bo,b@x\n\n,Mono,m@x\nTotal: 2 students,,"
    )
    assert [(one.row, one.name) for one in listing.people] == [(4, "Ada Sample"), (9, "Mono")]
    assert [row.row for row in listing.skipped] == [1, 3, 5, 6, 7, 10]
    assert str(listing.skipped[3]).endswith("is skipped: A@x is also in row 4.")


@pytest.mark.parametrize(
    ("data", "id"),
    [
        ('Student,ID,SIS User ID,SIS Login ID\n"Roy, Zoë",77,s1,zroy', "77"),
        ("First name,Last name,ID number,Username\nZoë,Roy,,zroy", "zroy"),
        ("Identifier,Full name,Grade\nParticipant 512,Zoë Roy,", ""),
        ("Name;Vorname;Matrikelnummer\nRoy;Zoë;001234", "001234"),
    ],
)
def test_the_id_of_each_platform(data, id):
    assert read(data).people[0].roster_id == id


def test_what_may_not_be_meant_is_said():
    (note,) = read("Surname,ID\nRoy,17\nLi,18\nConfidential,").notes
    assert 'Is "Confidential" a person?' in note
    assert names(read("Name,Email\nteam01,\nteam02,")) == ["team01", "team02"]


def test_picking_columns():
    text = "Course 7\nA,B,C,D\nRoy,Zoë,Red,9\nLi,Bo,,8\n"
    listing = read(text, names=["b", "A"], teams="C", id="4")
    assert [(one.name, one.team, one.roster_id) for one in listing.people] == [
        ("Zoë Roy", "Red", "9"),
        ("Bo Li", "", "8"),
    ]
    assert names(read("1,Ada\n2,Bo\n", names=["2"])) == ["Ada", "Bo"]
    with pytest.raises(ConfigError, match=r'no column "Teem"\. Did you mean "Team"'):
        read("Name,Team\nAda,Red", teams="Teem")


def test_a_workbook():
    book = Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Class")
    for row in ["Games 101"], [], ["Name", "ID"], ["Zoë Roy", 1234], ["Bo Li", 5.0, "a remark"]:
        sheet.append(row)
    sheet["B4"].number_format = "000000"
    book.save(file := io.BytesIO())
    listing = read(file.getvalue())
    assert [(one.row, one.roster_id) for one in listing.people] == [(4, "001234"), (5, "5")]
    assert listing.notes == ['The sheet "Sheet" was not read.']


def swollen():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(21 << 20))
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "has no names"),
        (b"a@x.org\nb@x.org", "would become public"),
        (b"PK\3\4", "Save it as CSV"),
        (b"\xd0\xcf\x11\xe0", "Save it as CSV"),
        (b"1,Ada\n2,Bo\n", "several columns"),
        (b"Surname,Called,ID\nRoy,Zoe,17\n", '1 "Surname", 2 "Called", 3 "ID"'),
        (b"Name,Name,ID\nRoy,Zoe,17\n", "several columns"),
        (b"Name (tutor),Who\nAl,Zoe\n", "several columns"),
        (b"Students\nA;B\nRoy;Zoe\n", "several columns"),
        (b'Name\nAda\n"Bo\nCy\n', "row 3: a quote"),
        (b"Name,ID\nAda,1.23457E+11", "shortened the id"),
        (b"a" * (1 << 20) + b"\n", "limit of 1 MB"),
        (b"a" * 200_000, "cannot be read as CSV"),
        (swollen, "limit of 20 MB"),
    ],
    ids=range(14),
)
def test_a_roster_that_cannot_be_read(data, words):
    with pytest.raises(ConfigError, match=words):
        read(data() if callable(data) else data)


def entrants(made):
    return [one.entrant for one in made.invited]


def test_namesakes_are_told_apart_and_known_again(registry):
    rows = ["Léa Roy,a@x", "Léa Roy,b@x", "Lea Roy,c@x", "Hoyle,d@x"]
    made = invite(registry, read("\n".join(["Name,Email", *rows])))
    assert entrants(made) == ["Léa Roy", "Léa Roy (2)", "Lea Roy", "Hoyle (2)"]
    registry.entrants.rename(registry.entrant("Léa Roy (2)"), "Trumps")
    registry.entrants.remove(registry.entrant("Léa Roy"))

    again = invite(registry, read("\n".join(["Name,Email", "Léa Roy,e@x", *reversed(rows)])))
    assert [one.listed.email for one in again.invited] == ["e@x"]
    assert [one.entrant for one in again.kept] == ["Hoyle (2)", "Lea Roy", "Trumps"]
    assert "were removed" in again.skipped[0].reason
    with pytest.raises(Refused, match="looks too much like"):
        registry.people.join("LEA ROY")


def test_a_list_without_ids_is_known_again(registry):
    assert entrants(invite(registry, read("Ada\nAda\nBo\nCy"))) == ["Ada", "Ada (2)", "Bo", "Cy"]
    registry.entrants.rename(registry.entrant("Bo"), "Bob")
    registry.entrants.remove(registry.entrant("Cy"))
    assert entrants(invite(registry, read("Ada\nAda\nBo\nCy\nDi"))) == ["Di"]
    assert entrants(invite(registry, Listing([]), ["Cy"])) == ["Cy"]


def test_an_id_survives_a_spreadsheet_but_a_row_number_is_no_id(registry):
    invite(registry, read("Name,ID\nAda Roy,001234\nBo Li,2"))
    again = invite(registry, read("Name,ID\nAda Sample,1234\nCy Li,2"))
    assert not again.invited and again.kept[0].known.roster_id == "001234"
    assert again.skipped[0].reason == "on the ladder, the id 2 is that of Bo Li"


TEAMS = "Name,Team,Email\nAda,Red,a@x\nBo,red,b@x\nCy,,c@x\n"


def test_a_team_with_one_link(registry):
    made = invite(registry, read(TEAMS))
    assert entrants(made) == ["Red", "Cy"] and "one link, in row 2" in made.skipped[0].reason
    assert not invite(registry, read(TEAMS)).invited


def test_a_team_grows_after_a_rename_and_nobody_is_moved_in_silence(registry):
    assert entrants(invite(registry, read(TEAMS, teams="Team"))) == ["Red", "Red", "Cy"]
    registry.entrants.rename(registry.entrant("Red"), "Hearts")
    again = invite(registry, read(TEAMS.replace("Cy,", "Cy,Red") + "Di,Red,d@x", teams="Team"))
    assert entrants(again) == ["Hearts"] and "stays in Cy" in again.notes[0]
    assert again.notes[1] == "Di joins Hearts, which has Ada; Bo."
    members = registry.snapshot().members(registry.entrant("Hearts"))
    assert [member.name for member in members] == ["Ada", "Bo", "Di"]


def test_a_roster_without_its_teams_column_picked_adds_no_member(registry):
    invite(registry, read(TEAMS, teams="Team"))
    with pytest.raises(Refused, match='members of "Red" each have a link'):
        invite(registry, read(TEAMS))


def test_a_team_with_one_link_is_known_in_any_case(registry):
    invite(registry, read(TEAMS))
    assert not invite(registry, read(TEAMS.replace("Red", "RED"))).invited


def test_a_typed_name_that_may_double_someone_is_warned_of(registry):
    invite(registry, read(TEAMS, teams="Team"))
    registry.entrants.rename(registry.entrant("Red"), "Hearts")
    made = invite(registry, Listing([]), ["ada", "Red", "Di"])
    assert [note.split('"')[1::2] for note in made.notes] == [["ada", "Hearts"], ["Red", "Hearts"]]


def test_a_merged_cell_counts_for_each_of_its_rows():
    book = Workbook()
    sheet = book.active
    for row in ["Name", "Team", "Quiz"], [None, None, "1st"], ["Ada", "Red"], ["Bo"], ["Cy"]:
        sheet.append(row)
    for cells in "A1:A2", "B1:B2", "B3:B4":
        sheet.merge_cells(cells)
    book.save(file := io.BytesIO())
    people = read(file.getvalue(), teams="Team").people
    assert [(one.name, one.team) for one in people] == [("Ada", "Red"), ("Bo", "Red"), ("Cy", "")]


@pytest.mark.parametrize(
    "text",
    [
        *("No groups", "Keine Gruppen", "Aucun groupe", "TBD", "solo", "Not in a group", "keine"),
        *("Inga grupper", "Ei ryhmiä", "Žádné skupiny", "à définir", "#NV", "#REF!", "None", "0"),
    ],
)
def test_words_for_no_team_make_no_team(text):
    listing = read(f"Name,Group\nAda,{text}\nBo,{text}\nCy,Solo Act", teams="Group")
    assert [one.team for one in listing.people] == ["", "", "Solo Act"]
    assert listing.notes == [f'"{text}" is not taken for a team, so its people enter alone.']


@pytest.mark.parametrize("assignment", ["Bot (4711)", "Team name (4711)", "Bot", "Team", "Name"])
def test_an_assignment_is_not_taken_for_names_or_teams(registry, assignment):
    roster = f"Student,ID,{assignment}\n  Points Possible,,100.00\nAda,101,85.00\nBo,102,85.00\n"
    assert entrants(invite(registry, read(roster))) == ["Ada", "Bo"]


def test_a_column_of_tutors_addresses_is_not_taken():
    listing = read("Name,Tutor's email\nAda,t@x\nBo,t@x\n")
    assert [(one.name, one.email) for one in listing.people] == [("Ada", ""), ("Bo", "")]


CLASS = "Name,ID,Email\nBo Li,00102,bo@x\nZoë Roy,00103,\nKäthe Alt,00104,k@x\n"
CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section\n"
    '"Li, Bo",9002,,bo@x,A\n"Roy, Zoë",9003,103,,A\n"Neu, Käthe",9004,00104,k@x,A\n'
)


def people(registry):
    return [one for one in registry.snapshot().people.values() if not one.removed]


def test_another_platforms_export_doubles_nobody_and_both_ids_are_kept(registry):
    invite(registry, read(CLASS))
    again = invite(registry, read(CANVAS))
    assert not again.invited and len(again.updated) == 3
    assert again.notes[0].endswith('not those in "ID". They come from "SIS User ID".')
    assert not invite(registry, read(CLASS)).updated
    assert [one.roster_id for one in people(registry)] == ["00102", "00103", "00104"]
    assert all(f"900{n}" in identifiers(one) for n, one in enumerate(people(registry), 2))


def test_a_person_is_known_by_an_id_in_another_column_and_newcomers_get_that_kind(registry):
    invite(registry, read("Name,ID number\nEd Four,00108"))
    later = 'Student,ID,SIS User ID\n"Four, Edward",5008,00108\n"Five, Flo",5009,00109\nGus,108,'
    assert entrants(invite(registry, read(later))) == ["Flo Five", "Gus"]
    assert [one.roster_id for one in people(registry)] == ["00108", "00109", ""]


@pytest.mark.parametrize("rows", ["Edward Four,5008,108", "Ed Four,5007,00108\nTed,5008,00108"])
def test_a_new_row_with_a_known_id_is_never_passed_in_silence(registry, rows):
    invite(registry, read("Name,ID number\nEd Four,00108"))
    made = invite(registry, read(f"Student,ID,SIS User ID\n{rows}"))
    assert "Ed Four" in str([*made.skipped, *made.notes]) and len(made.invited) <= 1
    assert made.skipped or any(note.startswith("Warning") for note in made.notes)


def test_a_later_roster_brings_no_other_kind_of_id(registry):
    invite(registry, read("Name,ID number,Email\nAda,00101,a@x\nBo,,b@x"))
    worksheet = "Identifier,Full name,Email\nParticipant 5,Ada,a@x\nParticipant 6,Bo,b@x"
    assert not invite(registry, read(worksheet)).invited
    made = invite(registry, read("Name,Username,Email\nBo,bo,b@x\nCy,cy,c@x"))
    assert entrants(made) == ["Cy"] and "Nobody gets one" in made.notes[-1]
    assert [one.roster_id for one in people(registry)] == ["00101", "", ""]
    assert identifiers(people(registry)[1]) == ["b@x", "Participant 6", "bo"]


def test_someone_who_went_by_their_login_is_known_once_they_have_a_name(registry):
    invite(registry, read("identifier,name\ns1001,Ada\nbli,"))
    assert not invite(registry, read("identifier,name\ns1001,Ada\nbli,Bo Li")).invited


def test_a_typed_address_stays_private(registry):
    assert entrants(invite(registry, Listing([]), ["Sam Roe <sam@example.org>"])) == ["Sam Roe"]
    assert not invite(registry, read("Name,Email\nSamuel Roe,sam@example.org")).invited
    assert not invite(registry, Listing([]), ["S. Roe, sam@example.org"]).invited
    for line in (
        "al@example.org",
        "al@example.org Al",
        "Al;al@example.org",
        "Al,00107",
        "Al\t7",
        "Al 70010",
    ):
        with pytest.raises(Refused, match="would become public"):
            invite(registry, Listing([]), [line])


@pytest.mark.parametrize("row", ["Uli Neu,9004,k@x,", '"Alt, Käthe",9004,o@x,', "Uli Neu,,,00104"])
def test_someone_new_with_the_address_or_name_of_someone_missing_is_warned_of(registry, row):
    invite(registry, read(CLASS))
    note, *_ = invite(registry, read(f"Name,ID,Email,Remark\n{row}")).notes
    assert 'may be on the ladder already, as "Käthe Alt"' in note


def test_ids_are_replaced_when_that_is_asked_for(registry):
    invite(registry, read(CLASS))
    corrected = read(CLASS.replace("00102", "55555").replace("00104", "104"))
    made = invite(registry, replace(corrected, replaces_ids=True))
    assert made.notes == ["Bo Li has 00102, and 55555 in the roster. 55555 counts."]
    assert [one.roster_id for one in people(registry)] == ["55555", "00103", "00104"]


def test_someone_who_is_brought_back_has_their_id_again(registry):
    invite(registry, read(CLASS))
    registry.entrants.remove(registry.entrant("Bo Li"))
    assert "is back as 00102" in invite(registry, Listing([]), ["Bo Li"]).notes[0]
    assert (people(registry)[-1].roster_id, people(registry)[-1].email) == ("00102", "bo@x")
    again = invite(registry, read(CLASS))
    assert len(again.kept) == 3 and not again.skipped


def test_teams_are_formed_later_of_those_who_have_no_bot_to_lose(registry):
    roster = "Name,Group,Email\nAda,Red,a@x\nBo,red,b@x\nCy,Red,c@x\n"
    invite(registry, read(roster))
    tokens = [one.token for one in people(registry)]
    registry.upload("Cy")
    again = invite(registry, read(roster, teams="Group"))
    assert [one.listed.name for one in again.moved] == ["Ada", "Bo"]
    assert "stays in Cy" in again.notes[2]
    assert list(registry.snapshot().by_name) == ["Cy", "Red"] and registry.entrant("Red").team
    assert [one.token for one in people(registry)] == tokens


def test_a_row_without_a_name_goes_by_a_login_that_holds_no_number():
    listing = read("identifier,github_username,name\ns1001,zr,Zoë Roy\ns1002,bo,\ns1003,,\n")
    assert names(listing) == ["Zoë Roy", "bo"] and listing.skipped[0].row == 4


def test_an_id_in_a_name_does_not_become_public():
    listing = read("Uma One 7001001\nVic Two (7001002)\nWes Three\nClass of 2027")
    assert names(listing) == ["Wes Three", "Class of 2027"]
    assert all("would become public" in row.reason for row in listing.skipped)


@pytest.mark.parametrize("heading", ["Bot name", "Team name", "Display name"])
def test_marks_in_words_do_not_become_public(registry, heading):
    roster = f'Student,ID,{heading}\n"One, Uma",1,complete\n"Two, Vic",2,incomplete\n'
    assert entrants(invite(registry, read(roster))) == ["Uma One", "Vic Two"]
