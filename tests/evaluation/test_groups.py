"""Sorting labels into groups, against the plain way: one label at a time, and always anew."""

from pathlib import Path

import numpy as np

from tegata.evaluation.groups import Grouper
from tegata.evaluation.samples import Sample
from tegata.pipeline.scoring import link_templates


def samples_of(shades):
    return [Sample(Path(label), label, shade) for label, own in shades.items() for shade in own]


def test_batches_and_memory_change_no_group(shade_matcher):
    random, matcher = np.random.default_rng(0), shade_matcher()
    shades = {str(size): random.integers(40, size=size % 9 + 1).tolist() for size in range(60)}
    samples, grouper = samples_of(shades), Grouper(matcher, "near")
    for level in (-5, -30, -6, -5, -41, 0):
        found = grouper.find_groups(samples, lambda _, level=level: level)
        for label, own in shades.items():
            plain = link_templates(matcher, own, "near", lambda scores, level=level: scores > level)
            expected = [[own[at] for at in group] for group in sorted(plain, key=len, reverse=True)]
            assert [[samples[at].template for at in group] for group in found[label]] == expected


def test_only_a_level_that_may_change_a_label_has_it_scored_again(shade_matcher):
    class Counting(shade_matcher):
        def score(self, probes, references, names):
            calls.append(probes)
            return super().score(probes, references, names)

    calls, grouper = [], Grouper(Counting(), "near")
    samples = samples_of({"a": [10, 11, 12], "b": [50, 58], "c": [90]})
    grouper.find_groups(samples, lambda _: -20)
    grouper.find_groups(samples, lambda _: -9)
    assert calls == [[10, 50]]
    assert grouper.find_groups(samples, lambda _: -8) == {"a": [[0, 1, 2]], "b": [[3], [4]], "c": [[5]]}
    assert calls[1:] == [[50], [50]]
