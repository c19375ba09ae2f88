import json

from tests.helpers import BOLD, PLAIN, ROOT, need
from tests.submissions.handing_in import JAVASCRIPT


def test_copies_are_found_whatever_their_language_or_names(desk):
    need("node")
    desk.write("first.py", PLAIN)
    desk.write("ported.js", JAVASCRIPT)
    desk.write("mine.py", (ROOT / "bots/random.py").read_text().replace("Random", "Mine"))
    desk.write("bold.py", BOLD)
    for name in "crash1.py", "crash2.py":
        desk.write(name, PLAIN.replace('message["legal"][0]', "1 / 0"))
    desk.config("*.py", "ported.js", "builtin:random", "builtin:hoyle", games=8)
    desk.run()
    told = desk.arena("similar", "results/cup", "--format", "json")
    found = [(*row["bots"], row["agreement"]) for row in json.loads(told.stdout)]
    assert found == [("first", "ported", 1), ("mine", "random", 1)]
    assert "hint" in told.stderr and "hint" in desk.arena("similar", "results/cup").stdout
    everything = desk.arena("similar", "results/cup", "--min", "0", "--format", "csv").stdout
    assert "\nbold,hoyle,0." in everything
