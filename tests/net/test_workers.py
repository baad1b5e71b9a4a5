import asyncio
import threading
import time
import weakref

import pytest

from openclaw_tools.host import workers


def test_threads_end_when_idle_and_start_again(monkeypatch):
    monkeypatch.setattr(workers, "_IDLE_S", 0.05)
    pool = workers.Workers(2)

    def job(_):
        time.sleep(0.001)
        return threading.current_thread()

    first = set(pool.map(job, range(20)))
    for thread in first:
        thread.join(10)
    assert not any(thread.is_alive() for thread in first)
    assert pool.submit(job, 0).result(10) not in first


def test_a_full_pool_queues_and_an_error_reaches_its_caller():
    pool, release = workers.Workers(1), threading.Event()
    pool.submit(release.wait, 10)
    cancelled, failing = pool.submit(pytest.fail), pool.submit(int, "x")
    assert cancelled.cancel()
    release.set()
    with pytest.raises(ValueError, match="invalid literal"):
        failing.result(10)


async def test_a_queued_job_that_nobody_waits_for_is_dropped_with_its_arguments():
    pool, release, ran = workers.Workers(1), threading.Event(), []
    busy = pool.run(release.wait, 10)
    argument = threading.Event()
    held = weakref.ref(argument)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(pool.run(ran.append, argument), 0.01)
    del argument
    assert held() is None
    release.set()
    assert (await busy, await pool.run(len, ran)) == (True, 0)


def test_a_trickle_of_jobs_does_not_keep_a_bursts_threads_alive(monkeypatch):
    monkeypatch.setattr(workers, "_IDLE_S", 0.3)
    pool, together = workers.Workers(8), threading.Barrier(8)
    burst = set(pool.map(lambda _: (together.wait(10), threading.current_thread())[1], range(8)))
    for _ in range(1000):
        pool.submit(time.sleep, 0.001).result(10)
    assert sum(thread.is_alive() for thread in burst) <= 4
