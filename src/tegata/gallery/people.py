"""Show, rename and erase what a gallery holds on one person."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from tegata.errors import TegataError
from tegata.gallery.contents import Contents
from tegata.gallery.events import Event, EventLog
from tegata.gallery.names import new_name
from tegata.gallery.results import Dossier, HeldSample, Member
from tegata.gallery.shelves import Entry
from tegata.gallery.traces import Page, forget, traces_of

if TYPE_CHECKING:
    from tegata.pipeline.record import Record


def show(contents: Contents, person: str) -> Dossier:
    samples, aside = contents.require_samples(person), contents.samples_aside()
    held = [
        _held(*each, each[0] not in aside) for each in zip(samples, contents.records(samples), strict=True)
    ]
    failures, marks = (
        page.get(page.key, []) for page in (Page(contents, each) for each in traces_of(person))
    )
    return Dossier(person, held, EventLog(contents).read(person=person), next(iter(failures), 0), marks)


def remove(contents: Contents, person: str, sample: str | None, terminal: str | None) -> Member:
    """Erase one sample, or all. With the last one, the person's events and traces go too."""
    own = contents.require_samples(person)
    if not (chosen := [each for each in own if sample in (None, each.id)]):
        raise TegataError(f"'{person}' has no sample with this id. Look it up with tegata show.")
    contents.remove(chosen)
    log, stays = EventLog(contents), len(chosen) < len(own)
    if not stays:
        forget(contents, *traces_of(person))
        log.rewrite(person, lambda event: None)
    log.append(Event(kind="remove", person=person if stays else None, terminal=terminal))
    return Member(person, len(chosen))


def rename(contents: Contents, person: str, name: str, terminal: str | None) -> Member:
    """Move everything to another name, which may be the same one spelt otherwise, but nobody else's."""
    samples, taken = contents.require_samples(person), set(contents.spellings(new_name(name))) - {person}
    if taken:
        raise TegataError(
            f"'{min(taken)}' is enrolled already, and people are not merged. Choose another name."
        )
    contents.move(samples, name)
    for old, new in zip(traces_of(person), traces_of(name), strict=True):
        value = (page := Page(contents, old)).get(page.key)
        forget(contents, old, new)
        if value:
            (page := Page(contents, new))[page.key] = value
            page.save()
    log = EventLog(contents)
    log.rewrite(person, lambda event: replace(event, person=name))
    log.append(Event(kind="rename", person=name, terminal=terminal))
    return Member(name, len(samples))


def _held(sample: Entry, record: Record, usable: bool) -> HeldSample:
    seen, surround = record.detection, record.surround
    return HeldSample(
        id=sample.id,
        side=seen.side if seen else None,
        enrolled=record.enrolled,
        usable=usable,
        quality=seen.quality if seen else None,
        landmarks=seen.landmarks.round(1).tolist() if seen and seen.landmarks is not None else None,
        anchors=surround.placement.anchors.round(1).tolist() if surround.placement else None,
        photo_size=surround.placement.photo_size if surround.placement else None,
        crop=surround.pixels if surround.colour is None else surround.colour,
    )
