from benchmarks.matchmaking import Simulated, always


def test_a_newcomer_plays_first_and_is_placed_where_it_belongs():
    ladder = Simulated(20, 1.5, seed=1)
    ladder.run(20_000)
    before, new = ladder.games, ladder.upload("new", 8)
    ladder.run(10**5, until=lambda: ladder.forms[new].is_placed)
    assert ladder.forms[new].games > 0.9 * (ladder.games - before)
    assert ladder.rank("new") == 1


def test_games_go_where_the_order_is_in_doubt_and_then_stop():
    ladder = Simulated(0, 0, seed=2)
    bots = [ladder.upload(str(n), skill) for n, skill in enumerate([0, 0, 2, 4, 6, 8, 10, 12])]
    assert ladder.run(10**6)
    games = [ladder.forms[bot].games for bot in bots]
    assert min(games[:2]) > 1.5 * max(games[2:]) and min(games) > 500
    assert [ladder.rank(str(n)) for n in range(2, 8)] == [6, 5, 4, 3, 2, 1]


def test_one_who_uploads_all_the_time_does_not_starve_the_others():
    ladder = Simulated(8, 0.3, seed=3)
    ladder.run(5000)
    before = {bot: form.games for bot, form in ladder.forms.items()}
    met = set(ladder.results)
    among_them = sum(len(ladder.results[two]) for two in met)
    start = ladder.games
    for _ in range(60):
        always(ladder, False)
        ladder.run(100)
    assert sum(len(ladder.results[two]) for two in met) - among_them > (ladder.games - start) / 5
    assert all(ladder.forms[bot].games > games for bot, games in before.items())
