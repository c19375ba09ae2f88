import csv
import io

import pytest
from openpyxl import load_workbook

from arena.ladder.registry.tokens import hashed

ROSTER = """Name;Vorname;Matrikelnummer;Team;Notiz
Muster;Jürgen;001234;Rot;=1+1
Beispiel;Käthe;001235;Rot;
"""


@pytest.fixture
def invite(desk, registry):
    registry.configure("https://example.org", None, [])
    desk.write("class.csv", ROSTER.encode("cp1252"))
    return lambda *words, **more: desk.arena("invite", registry.folder, *words, **more)


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_a_dry_run_shows_the_same_rows_and_makes_nobody(invite, registry):
    flags = "--roster", "class.csv", "--teams", "team"
    planned = rows(invite(*flags, "--dry-run").stdout)
    assert not registry.snapshot().entrants
    printed = invite(*flags).stdout
    assert printed.startswith("name,token,link,member,Name (roster),Vorname,Matrikelnummer,")
    made = rows(printed)
    assert [(row["name"], row["member"], row["Matrikelnummer"]) for row in made] == [
        ("Rot", "Jürgen Muster", "001234"),
        ("Rot", "Käthe Beispiel", "001235"),
    ]
    for row in made:
        token = row.pop("token")
        assert row.pop("link") == f"https://example.org/enter/{token}"
        assert registry.snapshot().person_by_token[hashed(token)].name == row["member"]
    assert made == planned
    assert "nobody is new" in invite(*flags, status=1).stderr


def test_standard_output_has_three_columns_unless_there_are_namesakes(invite, desk):
    desk.write("one.csv", "Name,Email\nAda,a@x\n")
    desk.write("two.csv", "Name,Email\nAda,a@x\nAda,b@x\n")
    done = invite("--roster", "one.csv")
    assert done.stdout.startswith("name,token,link\nAda,") and "--out FILE" in done.stderr
    (second,) = rows(invite("--roster", "two.csv").stdout)
    assert (second["name"], second["Email"]) == ("Ada (2)", "b@x")


def test_files_for_excel(invite, desk, registry):
    flags = "--roster", "class.csv", "--teams", "Team", "--out"
    assert "Nobody was invited" in invite(*flags, "missing/links.csv", status=1).stderr
    assert not registry.snapshot().entrants
    assert not invite(*flags, "links.csv").stdout
    saved = (desk.path / "links.csv").read_bytes()
    assert saved.startswith(b"\xef\xbb\xbfname,token,link")
    assert rows(saved.decode("utf-8-sig"))[0]["Notiz"] == "'=1+1"
    assert "kept nowhere else" in invite(*flags, "links.csv", "--reissue", status=2).stderr

    invite(*flags, "links.xlsx", "--reissue")
    first = load_workbook(desk.path / "links.xlsx").active[2]
    assert [cell.value for cell in first[-3:]] == ["001234", "Rot", "=1+1"]
    assert {cell.data_type for cell in first} == {"s"}


def test_reissuing_warns_of_someone_new(invite, registry):
    (old,) = rows(invite("Ada").stdout)
    assert list(old) == ["name", "token", "link"]
    done = invite("Ada", "Adda", "--reissue")
    assert done.stderr == 'Warning: "Adda" was not on the ladder, and is new.\n'
    assert set(registry.snapshot().entrant_by_token) == {
        hashed(row["token"]) for row in rows(done.stdout)
    }
    assert "looks too much like" in invite("ada", "--reissue", status=1).stderr
    assert "listed twice" in invite("Bo", "Bo", status=1).stderr


def test_one_member_gets_a_new_link_alone(invite, registry):
    first, _ = rows(invite("--roster", "class.csv", "--teams", "Team").stdout)
    (again,) = rows(invite("Käthe Beispiel", "--reissue").stdout)
    assert set(registry.snapshot().entrant_by_token) == {
        hashed(first["token"]),
        hashed(again["token"]),
    }


def test_nobody_is_invited_while_letters_or_columns_are_in_doubt(invite, desk, registry):
    desk.write("polish.csv", "Kto;Co\nŁucja Przykład;x\n".encode("cp1250"))
    flags = ["--roster", "polish.csv"]
    assert "--encoding cp1250     Łucja Przykład" in invite(*flags, status=2).stderr
    flags += "--encoding", "cp1250"
    assert '1 "Kto", 2 "Co"' in invite(*flags, status=2).stderr
    assert "may be headings" in invite(*flags, "--name-column", "1", status=2).stderr
    desk.write("marks.csv", "Name,Bot\nAda,A\nBo,B+\n")
    assert "may hold marks" in invite("--roster", "marks.csv", status=2).stderr
    assert not registry.snapshot().entrants
    assert rows(invite(*flags, "--name-column", "Kto").stdout)[0]["name"] == "Łucja Przykład"
