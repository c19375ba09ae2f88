import csv
import io

import pytest

from arena.errors import ConfigError
from arena.spreadsheets import read_sheets

ROWS = [["Name", "Note"], ["    Points", ""], [], ["Groß, Käthe", "1,5"], ["Bo", "a\r\nb"]]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    ("start", "encoding", "newline"),
    [
        ("", "utf-8", "\n"),
        ("\ufeff", "utf-8", "\r\n"),
        ("\ufeff", "utf-16-le", "\r\n"),
        ("\ufeff", "utf-16-be", "\n"),
        ("sep={}\r\n", "cp1252", "\r\n"),
    ],
)
def test_a_sheet_holds_all_that_is_needed_to_write_it_again(separator, start, encoding, newline):
    def written(rows, separator, newline):
        csv.writer(out := io.StringIO(), delimiter=separator, lineterminator=newline).writerows(
            rows
        )
        return out.getvalue()

    data = (start.format(separator) + written(ROWS, separator, newline)).encode(encoding)
    (sheet,) = read_sheets(data, "class.csv")
    rows = [row.cells for row in sheet.rows]
    assert rows == ROWS and not sheet.letters_in_doubt
    text = sheet.preamble + written(rows, sheet.separator, newline)
    assert text.encode(sheet.encoding) == data


@pytest.mark.parametrize(
    ("encoding", "words"),
    [("klingon", "not an encoding"), ("hex", "not an encoding"), ("utf8", "not text in utf8")],
)
def test_an_encoding_that_does_not_fit(encoding, words):
    with pytest.raises(ConfigError, match=words):
        read_sheets("Käthe".encode("cp1252"), "class.csv", encoding)


@pytest.mark.parametrize(
    ("names", "encoding", "in_doubt"),
    [
        ("Iñigo Muñoz", "cp1252", False),
        ("Niccolò Calò", "cp1252", False),
        ("Hélène Lefèvre\nJoão Simões\nSøren Groß", "cp1252", False),
        ("Iñigo", "cp1252", True),  # one such word may as well be Polish or Russian
        ("Jan Zieliński", "cp1250", True),
        ("Jan Kučera", "cp1250", True),
        ("Иван", "cp1251", True),
        ("Ayşe Yılmaz", "cp1254", True),  # noqa: RUF001
        ("Élodie Modèle", "mac_roman", True),
    ],
)
def test_letters_are_right_or_in_doubt(names, encoding, in_doubt):
    text = "Name\n" + "Ada Sample\n" * 30 + names
    (guessed,) = read_sheets(text.encode(encoding), "class.csv")
    (told,) = read_sheets(text.encode(encoding), "class.csv", encoding)
    assert guessed.letters_in_doubt == in_doubt and not told.letters_in_doubt
    assert "\n".join(row.cell(0) for row in told.rows) == text
    assert in_doubt or guessed.rows == told.rows
