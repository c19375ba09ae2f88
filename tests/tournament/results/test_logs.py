from tests.helpers import BOLD


def test_each_version_has_its_own_log(desk):
    logs = (
        desk.write("bot.py", "print('chatter\\n' * 200_000)\n" + BOLD).parent / "results/cup/logs"
    )
    desk.config("builtin:hoyle", "builtin:greedy", "bot.py", games=2)
    desk.run()
    assert (logs / "bot.log").read_text().endswith("[The log is full.]\n")

    desk.write("bot.py", "raise ValueError('new')")
    desk.run()
    assert (logs / "bot.log").read_text().endswith("ValueError: new\n")

    desk.write("bot.py", BOLD)
    desk.run()
    assert not (logs / "bot.log").exists()
    assert len(list(logs.glob("versions/bot.*.log"))) == 2


def test_a_log_of_no_known_version_is_kept_apart(desk):
    desk.write("bot.py", "print('now')\n" + BOLD)
    desk.config("builtin:hoyle", "builtin:greedy", games=2)
    desk.run()
    log = desk.write("results/cup/logs/bot.log", "then")
    desk.config("builtin:hoyle", "bot.py", games=2)
    desk.run()
    assert log.read_text().startswith("now")
    assert (log.parent / "versions/bot.earlier.log").read_text() == "then"
