import heapq
from collections import Counter

import pytest

from arena.ladder.service.sharing import Conditions, FairQueue
from arena.ladder.service.work import Purpose, Work
from arena.tournament.workers.jobs import Result


class Endless:
    """A queue whose every job is the number of seconds that it takes."""

    def __init__(self, seconds):
        self.seconds = seconds
        self.is_empty = False
        self.returned = []

    def take(self, worker, workers):
        return None if self.is_empty else self.seconds

    def finish(self, worker, job, result):
        pass

    def put_back(self, worker, job):
        self.returned.append(job)


def work(purpose, seconds):
    return Work(purpose, iter(()), is_slow=seconds > 1, queue=Endless(seconds))


def simulate(queue, works, conditions, seconds, workers=2):
    """Each work's share of the time, and the most workers that slow jobs held at once."""
    queue.offer(works, conditions)
    before = [one.seconds for one in works]
    running = []
    now = 0
    most_slow = 0
    while running or now < seconds:
        for worker in set(range(workers)) - {worker for _, worker, _ in running}:
            job = queue.take(worker, workers) if now < seconds else None
            if job:
                heapq.heappush(running, (now + job, worker, job))
        most_slow = max(most_slow, Counter(job > 1 for *_, job in running)[True])
        now, worker, job = heapq.heappop(running)
        queue.finish(worker, job, Result(None, job, {}, False))
    used = [one.seconds - earlier for one, earlier in zip(works, before, strict=True)]
    return [part / sum(used) for part in used], most_slow


def test_slow_bots_get_their_part_of_the_time_and_never_every_worker():
    works = [work(Purpose.RATING, 0.5), work(Purpose.RATING, 13), work(Purpose.RATING, 13)]
    shares, most_slow = simulate(FairQueue(), works, Conditions(0.05, keep_one_free=False), 5000)
    assert shares[0] == pytest.approx(0.95, abs=0.005)
    assert most_slow == 1


@pytest.mark.parametrize(("keep_one_free", "workers", "held"), [(1, 4, 3), (0, 4, 4), (1, 1, 1)])
def test_slow_work_alone(keep_one_free, workers, held):
    works = [work(Purpose.RATING, 13), work(Purpose.CHALLENGES, 13)]
    assert simulate(FairQueue(), works, Conditions(1, keep_one_free), 100, workers)[1] == held


def test_challenges_take_their_share_however_many_they_are_and_save_none_up():
    queue = FairQueue()
    rating = work(Purpose.RATING, 0.5)
    simulate(queue, [rating], Conditions(0), 1000)
    challenges = [work(Purpose.CHALLENGES, 0.5) for _ in range(5)]
    shares, _ = simulate(queue, [rating, *challenges], Conditions(0), 100)
    assert shares == pytest.approx([6 / 7, *[1 / 35] * 5], abs=0.01)


def test_slow_work_does_not_slip_into_a_gap_in_quick_work():
    queue = FairQueue()
    quick = work(Purpose.RATING, 0.5)
    slow = work(Purpose.RATING, 13)
    simulate(queue, [quick, slow], Conditions(0.05), 20)
    quick.queue.is_empty = True
    assert queue.take(0, 2) is None
    queue.offer([slow], Conditions(0.05))
    assert queue.take(0, 2) == 13
    queue.put_back(0, 13)
    assert slow.queue.returned == [13]


@pytest.mark.parametrize(("checks", "jobs"), [(0, 3), (1, 2), (5, 1)])
def test_a_check_takes_a_workers_place_but_one_always_plays(checks, jobs):
    queue = FairQueue()
    queue.offer([work(Purpose.RATING, 0.5)], Conditions(cores_used_by_checks=checks))
    assert sum(bool(queue.take(worker, 3)) for worker in range(3)) == jobs


def test_a_bot_that_turns_out_slow_in_quick_work_counts_as_slow():
    queue = FairQueue()
    queue.offer([work(Purpose.RATING, 0.5)], Conditions())
    assert queue.take(0, 2) and queue.quick_workers() == [0]
    slow = [work(Purpose.RATING, 13)]
    queue.offer(slow, Conditions(turned_slow=1))
    assert queue.take(1, 2) is None
    queue.offer(slow, Conditions(turned_slow=0))
    assert queue.take(1, 2) and queue.quick_workers() == [0]


@pytest.mark.parametrize(("seconds", "goes_on"), [(0.5, True), (13, False)])
def test_quick_work_hears_of_a_long_job_before_it_gives_another(seconds, goes_on):
    queue = FairQueue()
    quick = [work(Purpose.RATING, 0.5)]
    queue.offer(quick, Conditions())
    queue.finish(0, queue.take(0, 2), Result(None, seconds, {}, False))
    assert bool(queue.take(0, 2)) == goes_on
    queue.offer(quick, Conditions())
    assert queue.take(1, 2)
