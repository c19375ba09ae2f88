from datetime import UTC, datetime

import pytest

from arena.ladder.registry import uploads
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.roster.invitations import invite
from arena.ladder.registry.roster.listing import Listing
from arena.ladder.registry.tokens import hashed
from arena.ladder.status import changed_uploads
from arena.tournament.config.ladder import Quota

TWO_A_DAY = Quota(2, "day", "challenge")


def close(registry):
    registry.settings.move_deadline(datetime.fromtimestamp(registry.now, UTC))


def test_a_refused_name_invites_nobody(registry):
    with pytest.raises(Refused):
        invite(registry, Listing([]), ["Ada", "Bo", "hoyle"])
    assert not registry.snapshot().entrants


def test_moving_a_member(registry):
    links = {name: registry.people.join(name) for name in ("Red", "Bo")}
    bo = registry.snapshot().person_by_token[hashed(links["Bo"])]
    registry.people.move(bo, registry.entrant("Red"))
    assert list(registry.snapshot().by_name) == ["Red"]
    assert registry.snapshot().entrant_by_token[hashed(links["Bo"])].team
    for _ in range(2):
        registry.people.move(bo, None)
    assert list(registry.snapshot().by_name) == ["Red", "Bo"]
    assert registry.snapshot().entrant_by_token[hashed(links["Bo"])].name == "Bo"


def test_an_entry_whose_last_member_is_moved_away_is_withdrawn(registry):
    registry.accept(registry.upload("Cy"))
    (cy,) = registry.snapshot().members(registry.entrant("Cy"))
    registry.people.move(cy, registry.entrant("Red"))
    assert registry.entrant("Cy").withdrawn and not registry.entrant("Cy").active


def test_an_upload_counts_by_when_it_arrived(registry):
    close(registry)
    deadline = registry.now
    assert registry.upload("Ada", arrived=deadline - 0.01).uploaded == deadline - 0.01
    with pytest.raises(Refused, match=r"closed at .* bot.py came later, and was not taken"):
        registry.upload("Ada", arrived=deadline)
    assert registry.upload("Ada", practice=True).number == 2
    assert sorted(path.name for path in (registry.folder / "uploads").iterdir()) == ["1", "2"]


def test_the_last_choice_stands(registry):
    first = registry.accept(registry.upload("Ada"))
    second = registry.upload("Ada")
    registry.versions.activate(first)
    registry.accept(second)
    assert registry.entrant("Ada").active == first.id

    slow, quick = registry.upload("Ada"), registry.upload("Ada")
    registry.accept(quick), registry.accept(slow)
    assert registry.entrant("Ada").active == quick.id

    late = registry.upload("Ada")
    registry.versions.withdraw(registry.entrant("Ada"))
    registry.accept(late)
    assert not registry.snapshot().playing and registry.entrant("Ada").withdrawn
    registry.accept(registry.upload("Ada"))
    assert registry.snapshot().playing and not registry.entrant("Ada").withdrawn


def test_practice_challenges_and_never_plays_unasked(registry):
    first = registry.accept(registry.upload("Ada"))
    practice = registry.accept(registry.upload("Ada", practice=True))
    assert registry.challenges.of_practice(practice).against == first.id
    assert registry.entrant("Ada").active == first.id
    registry.versions.bench(first.entry, "it crashed")
    assert registry.snapshot().is_benched(registry.entrant("Ada"))
    registry.versions.activate(practice)
    assert registry.entrant("Ada").active == practice.id


def test_an_upload_that_the_machine_failed_costs_no_quota(registry):
    quota = Quota(1, "day")
    registry.versions.judge(registry.upload("Ada", quota=quota), "no room", None, counted=False)
    registry.upload("Ada", quota=quota)
    with pytest.raises(Refused, match=r"1 upload a day\. You may upload again in 24 hours"):
        registry.upload("Ada", quota=quota)


def test_only_a_version_that_is_not_in_use_is_discarded(registry):
    old, playing = (registry.accept(registry.upload("Ada")) for _ in range(2))
    versions = old, playing, registry.upload("Ada")
    assert list(map(registry.versions.discard, versions)) == [True, False, False]
    assert [uploads.path_of(registry.folder, v).exists() for v in versions] == [False, True, True]
    assert [version.size for version in versions] == [len(b"bot")] * 3
    with pytest.raises(Refused, match="Upload it again"):
        registry.versions.activate(old)
    registry.versions.bench(playing.entry, "it crashed")
    assert not registry.snapshot().playing


def test_whom_and_how_often_one_may_challenge(registry):
    own, old, rival = (registry.accept(registry.upload(name)) for name in ("Ada", "Bo", "Bo"))
    for opponent, quota, words in [
        (old, TWO_A_DAY, "No such bot"),
        (own, TWO_A_DAY, "itself"),
        (rival, None, "off"),
    ]:
        with pytest.raises(Refused, match=words):
            registry.challenges.add(own, opponent, quota)
    assert [registry.challenges.add(own, rival, TWO_A_DAY, 9) for _ in range(2)] == [1, 2]
    with pytest.raises(Refused, match="2 challenges a day"):
        registry.challenges.add(own, rival, TWO_A_DAY)
    registry.now += 86_400
    registry.challenges.add(own, rival, TWO_A_DAY)
    registry.challenges.finish(1, {"wins": 6})
    assert list(registry.snapshot().open_challenges) == [2, 3]
    done = registry.challenges.get(1)
    assert (done.games, done.result) == (10, {"wins": 6})


def test_a_final_stands_and_is_restored(registry):
    playing = registry.accept(registry.upload("Ada"))
    close(registry)
    closes = registry.snapshot().closes
    registry.settings.set_final_fingerprint("first")
    assert not registry.snapshot().marks_published
    registry.settings.publish_marks(True)
    assert registry.snapshot().marks_published
    registry.entrants.hide(registry.entrant("Ada"), True)
    registry.entrants.remove(registry.entrant("Bo"))
    assert registry.snapshot().marks_published
    registry.entrants.hide(registry.entrant("Ada"), False)

    registry.settings.move_deadline(None)
    registry.settings.set_final_fingerprint("of a final that was just ending")
    assert not registry.snapshot().final
    registry.accept(registry.upload("Ada")), registry.accept(registry.upload("Bo"))
    registry.settings.restore_final(closes, {playing.entrant: playing.id})
    assert registry.snapshot().closes == closes and not registry.snapshot().published
    assert registry.snapshot().playing == {playing.entrant: playing.entry}


def test_only_what_came_by_the_deadline_counts_wherever_that_is_moved(registry):
    first, _, only = (registry.accept(registry.upload(name)) for name in ("Ada", "Ada", "Bo"))
    queued = registry.upload("Ada")
    close(registry)
    snapshot = registry.snapshot()
    earlier = datetime.fromtimestamp(first.uploaded + 0.5, UTC)
    assert changed_uploads(snapshot, earlier).endswith(
        "Ada, version 2, version 3 (version 1 counts instead); Bo, version 1 (it then has no bot)."
    )
    registry.settings.move_deadline(earlier)
    registry.accept(queued)
    assert registry.snapshot().playing == {first.entrant: first.entry}
    registry.settings.move_deadline(snapshot.closes)
    assert [one.active for one in registry.snapshot().by_name.values()] == [queued.id, only.id]


def test_choices_in_an_extension_count_for_the_mark_alone(registry):
    first = registry.accept(registry.upload("Ada"))
    in_time = registry.upload("Ada")
    close(registry)
    closes = registry.snapshot().closes
    with pytest.raises(Refused, match="not later than everyone's"):
        registry.entrants.extend(registry.entrant("Ada"), closes)
    registry.entrants.extend(registry.entrant("Ada"), datetime.fromtimestamp(registry.now + 9, UTC))

    def ranked_and_marked():
        ada = registry.entrant("Ada")
        marked = registry.snapshot().marked_version(ada)
        return ada.active, marked and marked.id

    registry.now += 1
    registry.versions.activate(first)
    registry.accept(in_time)
    assert ranked_and_marked() == (in_time.id, first.id)
    assert first.id in registry.snapshot().versions_in_use
    registry.versions.withdraw(registry.entrant("Ada"))
    assert ranked_and_marked() == (in_time.id, None) and not registry.entrant("Ada").withdrawn


def test_a_persons_name_is_corrected(registry):
    for name in "Ada", "Boo":
        registry.entrant(name)
    ada, bo = registry.snapshot().people.values()
    registry.people.rename(bo, " Bo  Li ")
    registry.people.rename(ada, "Bo Li")
    assert [person.name for person in registry.snapshot().people.values()] == ["Bo Li", "Bo Li"]
    assert list(registry.snapshot().by_name) == ["Ada", "Bo Li"]
    with pytest.raises(Refused, match="cannot be a name"):
        registry.people.rename(ada, " ")
