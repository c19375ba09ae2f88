import io
import json

import pandas as pd
import pytest

import arena
from arena import Rules, View


@pytest.mark.slow
def test_a_row_has_the_view_the_action_and_the_end(cup):
    rows = list(
        map(json.loads, cup.arena("export", "results/cup", "--decisions").stdout.splitlines())
    )
    games = {game["id"]: game for game in cup.games()}
    bots = {name: arena.load_bot(f"builtin:{name}") for name in ("hoyle", "greedy", "random")}
    assert {row["game"] for row in rows} == games.keys()
    for row in rows:
        game, seat = games[row["game"]], row["seat"]
        order = -1 if seat else 1
        assert [row["bot"], row["opponent"]] == game["bots"][::order]
        assert (row["won"], row["final_score"]) == (game["winner"] == seat, game["score"][::order])
        if row["bot"] in bots:
            assert arena.ask(bots[row["bot"]], View(row, Rules())) == row["action"]
        scores = [[0, 0], *(hand["score"][::order] for hand in game["hands"])]
        before, after = scores[row["hand_number"] - 1 :][:2]
        if row["points"]:
            assert row["points"] == [after[0] - before[0], after[1] - before[1]]
        else:
            assert row["forfeit"] == "crash" and row["hand_number"] == len(game["hands"])
    faults = [row for row in rows if row["action"] is None]
    assert len(faults) == sum(bool(game["forfeit"]) for game in games.values()) > 0


def test_pandas_reads_either_format(desk):
    desk.config({"builtin": "random", "name": '=Zoë, "A"'}, "builtin:hoyle", rules="additive")
    standings = desk.run()

    def export(*flags, **more):
        return desk.arena("export", "results/cup", *flags, **more)

    lines = pd.read_json(io.StringIO(export("--decisions", "--bot", "zoe").stdout), lines=True)
    flat = pd.read_csv(io.StringIO(export("--decisions", "--bot", "zoe", "--format", "csv").stdout))
    assert {*lines.bot} == {'=Zoë, "A"'} and {*flat.bot} == {'\'=Zoë, "A"'}
    assert [*flat.action] == [*lines.action] and flat.won.dtype == bool
    assert [*flat.legal.str.split("|")] == [*lines.legal]
    assert flat[["points", "opponent_points"]].to_numpy().tolist() == [*lines.points]
    assert "Add --decisions" in export("--format", "csv", status=2).stderr

    versions = {row["bot"]: row["version"] for row in standings["ranking"]}
    assert {*lines.version} == {versions['=Zoë, "A"']} != {versions["hoyle"]}
    assert Rules(**standings["rules"]) == Rules.preset("additive")
    assert standings["arena_version"] == arena.__version__
