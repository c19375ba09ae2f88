import pytest

from arena.decoding import decode, encoding_of

WESTERN = ["Écarté", "name: ÉÈÊ\n", "L’Écarté – 5 €", "Name;Vorname\r\nGroß;Käthe\r\n", "x", ""]  # noqa: RUF001
OTHERS = [
    "# Иванов\nnumpy==2.0\n",
    "🃏 cup",
    "数据",
    "x = '→'",
    "x=[[(-1,-2)],{}];;;;<<>>|| # Łukasz",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_is_never_misread_however_short(encoding):
    for text in WESTERN + OTHERS:
        assert decode(text.encode(encoding)) == text


def test_the_code_page_of_western_windows():
    for text in WESTERN:
        assert decode(text.encode("cp1252")) == text


def test_other_code_pages_are_tried_on_request():
    text = "Фамилия;Имя\nИванов;Иван\n"  # noqa: RUF001
    assert encoding_of(text.encode("cp1251"), ["cp1252", "cp1251"]) == "cp1251"


def test_the_whole_file_counts():
    text = "x = 1\n" * 50_000 + "é\n"
    assert decode(text.encode()) == decode(text.encode("cp1252")) == text


def test_a_comment_does_not_choose_the_encoding():
    text = "# coding: cp1252\nname: café\n"
    assert decode(text.encode()) == text
