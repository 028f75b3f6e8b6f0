"""Galleries keep templates until a matcher's version changes, so templates must not change without it."""

import cv2
import numpy as np
import pytest
from skimage import data

from tegata.matching import MATCHERS, create_matcher
from tegata.matching.protocols import Sketches

# When a template or sketch is meant to change, raise the matcher's version and enter the new marks.
MARKS = {
    ("poc", 3): [
        *(-0.57, -1.65, 1.13, 0.44, -0.25, 0.47, 0.84, 1.52),
        *(2.62, -0.61, 0.28, 0.55, -1.65, -0.9, 0.46, 0.25),
    ],
    ("sift", 2): [0.13, -0.13, -0.75, 0.5, 0.41, 0.12],
    ("eigenface", 1): [-0.24, 1.47],
    ("embedding", "1-55533b28a958-3658c187"): [0.39, 1.67, -0.67, 0.16, -0.83, 2.35],
}


def region():
    """A texture that depends on nothing in Tegata."""
    noise = np.random.default_rng(0).normal(size=(160, 160))
    return np.clip(128 + 250 * cv2.GaussianBlur(noise, (0, 0), 2), 0, 255).astype(np.uint8)


def marks_of(matcher, template):
    """Project each part on random directions. Unlike a hash, this bears another machine's rounding."""
    parts = [template[name] for name in template.dtype.names] if template.dtype.names else [template]
    if isinstance(matcher, Sketches) and bytes(matcher.sketch(template)) != template.tobytes():
        parts.append(np.frombuffer(matcher.sketch(template), np.uint8))
    rng, marks = np.random.default_rng(0), []
    for part in filter(np.any, parts):
        values = part.ravel().astype(float)
        marks += list(rng.normal(size=(2, len(values))) @ values / np.linalg.norm(values))
    return [round(float(mark), 2) for mark in marks]


@pytest.mark.parametrize("name", MATCHERS)
def test_templates_change_only_with_the_version(name):
    matcher = create_matcher(name)
    template = matcher.template(data.astronaut()[20:220, 125:325] if name == "embedding" else region())
    assert marks_of(matcher, template) == pytest.approx(MARKS[name, matcher.version], abs=0.03)
    assert np.array_equal(np.frombuffer(template.tobytes(), matcher.template_type)[0], template)
