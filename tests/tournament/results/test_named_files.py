import pytest

from arena.tournament.results.logs import named_file


@pytest.mark.parametrize("ignores_case", [False, True])
def test_names_that_differ_in_case_keep_files_of_their_own(tmp_path, monkeypatch, ignores_case):
    def exists_in_any_case(path):
        return path.name.lower() in [other.name.lower() for other in path.parent.iterdir()]

    if ignores_case:
        monkeypatch.setattr("os.path.lexists", exists_in_any_case)
    names = "Ada", "ada", "ADA"
    for name in names:
        named_file(tmp_path, name, ".log").write_text(name)
    paths = [named_file(tmp_path, name, ".log") for name in names]
    assert tuple(path.read_text() for path in paths) == names
    assert paths[0].name == "Ada.log"
    assert len({path.name.lower() for path in paths}) == (3 if ignores_case else 1)
