import itertools
import threading

import pytest

from tegata._support import parallel


@pytest.fixture(autouse=True)
def _two_cores(monkeypatch):
    monkeypatch.setattr(parallel, "usable_cores", lambda: 2)


def test_results_keep_their_order_when_the_first_finishes_last():
    second_done = threading.Event()

    def work(item):
        if item == 0:
            assert second_done.wait(10)
        second_done.set()
        return -item

    assert list(parallel.map_on_cores(work, range(20))) == [-item for item in range(20)]


def test_an_error_stops_an_endless_run_after_a_few_items():
    items = itertools.count()
    with pytest.raises(ZeroDivisionError):
        list(parallel.map_on_cores(lambda item: 1 / item, items))
    assert next(items) < 20


def test_parts_cover_a_length_and_one_alone_stays_on_the_thread():
    assert list(parallel.map_parts(lambda part: part, 5, 2)) == [slice(0, 2), slice(2, 4), slice(4, 5)]
    assert list(parallel.map_parts(lambda _: threading.get_ident(), 2, 2)) == [threading.get_ident()]


def test_parts_within_a_task_start_no_more_threads():
    def task(_):
        return set(parallel.map_parts(lambda _: threading.get_ident(), 9, 1)) == {threading.get_ident()}

    assert all(parallel.map_on_cores(task, range(3)))
