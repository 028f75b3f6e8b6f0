"""Tokens and the limit on guessing, without HTTP."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

import tegata
from tegata.access.batches import Batches
from tegata.demo.hands import draw_palm
from tegata.errors import RevokedError, TooManyAttemptsError


def test_a_terminal_is_recognised_limited_and_revoked(tmp_path):
    with tegata.Gallery(tmp_path / "a.db", tmp_path / "a.key", cropped=True) as gallery:
        gallery.enroll("ann", draw_palm(1))
        access = tegata.Access(gallery)
        grant, token = access.create_token("terminal", "north door")
        caller = access.recognise(token)
        assert (caller.grant, access.grants(), grant.label) == (grant, [grant], "north door")
        own, other = (caller.pipeline.examine(draw_palm(person, 1)) for person in (1, 2))
        assert access.identify(caller, own, 1e-4).person == "ann"
        assert caller.view(access.verify(caller, "nobody", own, 1e-4)) == {"match": False}
        assert not any(access.verify(caller, "ann", other, 1e-4) for _ in range(5))
        with pytest.raises(TooManyAttemptsError):
            access.verify(caller, "ann", other, 1e-4)
        access.revoke(grant.id)
        assert access.recognise(token) is None
        with pytest.raises(RevokedError):
            access.identify(caller, own, 1e-4)


@pytest.mark.parametrize("label", [7, "a\nb", "x" * 101])
def test_a_label_is_one_short_line(tmp_path, label):
    with tegata.Gallery(tmp_path / "a.db", tmp_path / "a.key") as gallery:
        gallery.create()
        with pytest.raises(tegata.TegataError, match="label cannot be used"):
            tegata.Access(gallery).create_token("admin", label)


def test_steps_get_their_own_results_from_transactions_that_never_overlap():
    alone, begun = threading.Lock(), []

    @contextmanager
    def transaction():
        assert alone.acquire(blocking=False)
        begun.append(None)
        threading.Event().wait(0.002)
        yield len(begun)
        alone.release()

    def ask(number):
        before = len(begun)
        return batches.run(lambda ordinal: (number, ordinal > before))

    batches = Batches(transaction)
    with ThreadPoolExecutor(16) as threads:
        assert list(threads.map(ask, range(200))) == [(number, True) for number in range(200)]
    assert len(begun) < 200
