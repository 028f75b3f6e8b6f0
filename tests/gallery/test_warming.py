"""After `warm`, a gallery's first decisions load and compile nothing."""

import subprocess
import sys

import pytest

import tegata
from tegata.demo.faces import draw_face
from tegata.demo.hands import draw_hand
from tegata.images import write_image

SCRIPT = """
import gc, sys
from contextlib import suppress
import numba, tegata, tegata.gallery.search

def loaded():
    kernels = (each for each in gc.get_objects() if type(each) is numba.core.registry.CPUDispatcher)
    return {(each.__name__, str(signature)) for each in kernels for signature in each.signatures}

tegata.gallery.search.SHORT_LIST = 2
with tegata.Gallery("staff.db", "staff.key") as gallery:
    gallery.warm(0.1)
    before = loaded()
    gallery.verify("0", "own.png", fmr=0.1)
    gallery.identify("own.png", fmr=0.1)
    with suppress(tegata.PhotoError):
        gallery.examine("other.png")
    assert before and loaded() == before, loaded() - before
"""


@pytest.mark.parametrize("matcher", ["poc", "sift", "eigenface"])
def test_no_kernel_is_left_for_the_first_caller(tmp_path, matcher):
    modality, own, other = (
        ("face", draw_face, draw_hand) if matcher == "eigenface" else ("palm", draw_hand, draw_face)
    )
    with tegata.Gallery(
        tmp_path / "staff.db", tmp_path / "staff.key", matcher=matcher, modality=modality
    ) as gallery:
        for person in range(5):
            gallery.enroll(str(person), own(person))
    write_image(tmp_path / "own.png", own(0))
    write_image(tmp_path / "other.png", other(0))
    ran = subprocess.run(
        [sys.executable, "-c", SCRIPT], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert ran.returncode == 0, ran.stderr
