"""Derive all templates and sketches afresh, after an upgrade has changed the matcher or the framing.

The shelves are marked as outdated, and then renewed a few at a time. Each step is a short transaction, and
the work lies between them. So a kill loses one step, others are served meanwhile, and processes may share it.
"""

import logging
import random
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any, TypeAlias

from tegata.errors import StoreError
from tegata.gallery.contents import Contents
from tegata.gallery.samples import derive
from tegata.gallery.shelves import Entry

STEP = 256
"""About how many samples are renewed at a time, but at least a shelf."""

Begin: TypeAlias = Callable[[], AbstractContextManager[Contents]]

_log = logging.getLogger(__name__)


def rebuild(reading: Begin, writing: Begin) -> None:
    """Begin a rebuild or carry it on, until nothing is outdated.

    A sample that the matcher refuses is set aside, so that it holds up nobody else, and is tried again at the
    next rebuild.
    """
    with writing() as contents:
        if contents.state.derivation != contents.identity:
            _outdate(contents)
    while True:
        with reading() as contents:
            if not (due := _outdated(contents)):
                return
            count = STEP * sum(map(bool, contents.state.shelves)) // contents.state.samples
            numbers = random.sample(due, min(max(count, 1), len(due)))  # Other processes take others.
            samples = [sample for number in numbers for sample in contents.shelves.samples(number)]
            records = list(contents.sample_rows.records(samples))
        templates = derive(contents.pipeline, samples, records)
        with writing() as contents:
            still = sorted(set(_outdated(contents)).intersection(numbers))
            refused = [sample for number in still for sample in _renew(contents, number, templates)]
            contents.put_aside(contents.samples_aside() + refused)
            contents.note_change()
        for person in sorted({sample.person for sample in refused}):
            _log.warning("A sample of '%s' does not suit this version of Tegata. Enrol a new photo.", person)


def _outdate(contents: Contents) -> None:
    state = contents.state
    state.derivation = contents.identity
    state.outdated = [number for number, id in enumerate(state.shelves) if id]
    contents.shelves.add(dict.fromkeys(contents.samples_aside()))
    contents.put_aside([])
    contents.note_change()


def _outdated(contents: Contents) -> list[int]:
    if contents.state.derivation != contents.identity:
        raise StoreError(
            f"{contents.transaction.name}: another version of Tegata is rebuilding its templates too. "
            "Use one version for this gallery."
        )
    return contents.state.outdated


def _renew(contents: Contents, number: int, derived: Mapping[Entry, Any]) -> list[Entry]:
    """Store a shelf's new templates, also of samples that came meanwhile. Return those that are refused."""
    samples = contents.shelves.samples(number)
    templates = {sample: derived[sample] for sample in samples if sample in derived}
    templates |= contents.derive([sample for sample in samples if sample not in derived])
    contents.sample_rows.delete_templates(samples)
    contents.sample_rows.add({}, templates)
    contents.shelves.replace(number, {each: contents.pipeline.sketch(templates[each]) for each in templates})
    return [sample for sample in samples if sample not in templates]
