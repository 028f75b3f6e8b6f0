"""A rebuild goes in steps, between which it may be killed, and others go on."""

import itertools

import pytest

import tegata
from tegata.errors import StoreError
from tegata.gallery import Member, rebuilding
from tegata.matching import create_matcher

PEOPLE = range(6)


class KilledError(Exception):
    pass


@pytest.fixture
def gallery(location, palm, monkeypatch, upgrade):
    """A gallery whose stored templates would match nobody."""
    with tegata.Gallery(location, cropped=True) as gallery:
        for person in PEOPLE:
            gallery.enroll(str(person), palm(person, 0))
        kind = type(create_matcher())
        template = kind.template
        monkeypatch.setattr(kind, "template", lambda self, region: template(self, region.T.copy()))
        monkeypatch.setattr(rebuilding, "STEP", 1)
        upgrade()
        yield gallery


def before_step(monkeypatch, step, action):
    """Do something between the reading and the writing of a step. Return a list of the samples of all."""
    steps, derive, derived = itertools.count(), rebuilding.derive, []

    def deriving(pipeline, samples, records):
        if next(steps) == step:
            action(samples)
        derived.extend(samples)
        return derive(pipeline, samples, records)

    monkeypatch.setattr(rebuilding, "derive", deriving)
    return derived


def kill(_):
    raise KilledError


def assert_whole(gallery, palm, names):
    assert [gallery.identify(palm(person, 1)).person for person in PEOPLE] == names
    with gallery.vault.reading() as contents:
        contents.check()
        state = contents.state
        assert (contents.is_stale, state.samples) == (False, sum(map(bool, names)))
        rows = 2 * (state.samples + sum(map(bool, state.shelves))) + len(state.notes)
        assert len(list(contents.transaction.rows())) == rows


def test_a_killed_rebuild_serves_everyone_and_goes_on_where_it_was(gallery, palm, monkeypatch):
    derived = before_step(monkeypatch, 2, kill)
    with pytest.raises(KilledError):
        gallery.identify(palm(0, 1))
    assert all(gallery.verify(str(person), palm(person, 1)) for person in PEOPLE)
    assert_whole(gallery, palm, list("012345"))
    assert len(derived) == len(PEOPLE)


def test_half_a_rebuild_bears_renaming_a_new_key_a_restore_and_another_upgrade(
    gallery, location, palm, monkeypatch, upgrade, tmp_path
):
    before_step(monkeypatch, 2, kill)
    with pytest.raises(KilledError):
        gallery.identify(palm(0, 1))
    for person, name in enumerate("abcdef"):
        gallery.rename(str(person), name)
    gallery.backup(tmp_path / "half.bak")
    gallery.rekey(tmp_path / "new.key")
    assert all(gallery.verify(name, palm(person, 1)) for person, name in enumerate("abcdef"))
    assert_whole(gallery, palm, list("abcdef"))
    tegata.Gallery.restore(tmp_path / "half.bak", location, force=True)
    upgrade()
    assert_whole(gallery, palm, list("abcdef"))


def test_others_write_and_help_during_a_step(gallery, location, palm, monkeypatch):
    names = list("012345")

    def meddle(samples):
        with tegata.Gallery(location) as other:
            other.vault.store.patience = 1
            gone = int(samples[0].person)
            assert other.remove(names[gone]) == Member(names[gone], 1)
            other.rename(names[gone - 1], "renamed")
            names[gone], names[gone - 1] = None, "renamed"
            assert other.identify(palm(PEOPLE[gone - 1], 1)).person == "renamed"

    before_step(monkeypatch, 1, meddle)
    gallery.warm()
    assert_whole(gallery, palm, names)


def test_a_rebuild_gives_way_to_that_of_another_version(gallery, location, palm, monkeypatch):
    def claim(_):
        with tegata.Gallery(location) as other, other.vault.writing() as contents:
            contents.state.derivation = "another"

    before_step(monkeypatch, 1, claim)
    with pytest.raises(StoreError, match="another version"):
        gallery.enroll("new", palm(9, 0))
    assert_whole(gallery, palm, list("012345"))
