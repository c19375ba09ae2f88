from tests.ladder.site.test_organising import preview, send


def test_the_command_gives_a_gradebook_only_its_own_ids(site, desk):
    marks = [{"mark": "pass", "against": "builtin:random", "wins": "5%"}]
    ladder = site(bots=[], marks=marks, sandbox="off")
    roster = preview(ladder.organiser, "Identifier,Full name\nParticipant 7,Zoë\n101,Ada")
    send(ladder.organiser, roster, r"organiser/roster/[\w-]+")
    ladder.play_the_final()
    told = desk.arena("marks", ladder.folder, "--format", "moodle")
    assert told.stdout.splitlines()[1:] == ["Participant 7,Zoë,,"]
    assert "they have no id from Moodle: Ada" in told.stderr
