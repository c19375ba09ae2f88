"""Each refusal at its boundary, with the status that the API gives for it."""

from dataclasses import replace
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from arena.ladder.registry import admission
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Status
from arena.tournament.config.ladder import Quota

DAY = 86_400


def refusal(check, *arguments):
    with pytest.raises(Refused) as caught:
        check(*arguments)
    return caught.value


def test_the_last_place_on_a_ladder_can_be_taken():
    nearly_full = SimpleNamespace(by_name=range(admission.MAX_ENTRANTS - 1))
    admission.check_entrant_limit(nearly_full, 1)
    refused = refusal(admission.check_entrant_limit, nearly_full, 2)
    assert (refused.status, str(refused)) == (409, "The ladder has a limit of 1,000 entrants.")
    admission.check_entrant_limit(SimpleNamespace(by_name=range(admission.MAX_ENTRANTS + 1)), 0)


@pytest.mark.parametrize(
    ("wait", "words"),
    [(1, "1 minute"), (7140, "119 minutes"), (7200, "2 hours"), (7201, "3 hours")],
)
def test_a_quota_says_when_it_has_room_again(wait, words):
    quota = Quota(2, "day")
    admission.check_quota(quota, [500], now=DAY)
    refused = refusal(admission.check_quota, quota, [DAY, 0, wait], DAY)
    assert (refused.status, refused.retry_after) == (429, wait)
    assert str(refused).endswith(f"again in {words}.")


def test_an_upload_counts_for_exactly_one_period(registry):
    quota = Quota(1, "day")
    registry.upload("Ada", quota=quota)
    arguments = registry.snapshot(), registry.entrant("Ada"), quota
    registry.now += DAY - 1
    assert refusal(admission.check_upload_quota, *arguments).retry_after == 1
    registry.now += 1
    admission.check_upload_quota(*arguments)


def test_who_may_be_challenged_and_activated(registry):
    old, own, rival = (registry.accept(registry.upload(name)) for name in ("Ada", "Ada", "Bo"))
    queued = registry.upload("Ada")
    registry.entrants.hide(registry.entrant("Bo"), True)
    snapshot = registry.snapshot()
    admission.check_challenge(snapshot, own, old)
    refused = [(own, own), (own, rival), (own, queued), (queued, own)]
    statuses = [refusal(admission.check_challenge, snapshot, *two).status for two in refused]
    assert statuses == [400, 404, 409, 409]

    admission.check_activation(snapshot, old)
    for unfit in replace(old, status=Status.REJECTED), replace(old, discarded=True):
        assert refusal(admission.check_activation, snapshot, unfit).status == 409

    closed = replace(snapshot, closes=datetime.fromtimestamp(registry.now, UTC))
    assert refusal(admission.check_activation, closed, old).status == 403
    assert refusal(admission.check_open, closed).status == 403
