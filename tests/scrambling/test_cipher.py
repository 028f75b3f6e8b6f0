import hashlib
import hmac
import weakref
from itertools import permutations

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from hypothesis import given, settings
from hypothesis import strategies as st

from tegata.errors import TegataError
from tegata.keys import Key
from tegata.scrambling import Pattern, scramble, unscramble
from tegata.scrambling.cipher import padded_shape

KEY, NONCE = Key("etc", bytes(range(32))), bytes(range(16))
seeded = settings(derandomize=True, deadline=None, max_examples=50)


@st.composite
def images(draw):
    shape = draw(st.integers(1, 24)), draw(st.integers(1, 24)), *draw(st.sampled_from([(), (3,)]))
    return np.random.default_rng(draw(st.integers(0, 999))).integers(0, 256, shape, np.uint8)


def numbers(label, nonce, count, size):
    extracted = hmac.digest(nonce, KEY.secret, "sha256")
    subkey = hmac.digest(extracted, f"tegata/etc/1/{label}\x01".encode(), "sha256")
    counters = b"".join(each.to_bytes(16, "big") for each in range(count))
    stream = Cipher(algorithms.AES(subkey), modes.ECB()).encryptor().update(counters)
    return [int.from_bytes(stream[each * size :][:size], "little") for each in range(count)]


def as_documented(pixels, side, nonce):
    """docs/formats.md, a block at a time."""
    height, width = (-(-each // side) * side for each in pixels.shape[:2])
    plain = pixels.take(range(height), 0, mode="clip").take(range(width), 1, mode="clip")
    cells = [np.s_[y : y + side, x : x + side] for y in range(0, height, side) for x in range(0, width, side)]
    sizes = {"permutation": 8, "turn": 1, "inversion": 1, "channels": 4}
    ranks, turns, inversions, channels = (numbers(name, nonce, len(cells), n) for name, n in sizes.items())
    result = np.empty_like(plain)
    for place, source in enumerate(sorted(range(len(cells)), key=ranks.__getitem__)):
        block = np.rot90(plain[cells[source]], turns[place] % 4)
        block = np.fliplr(block) if turns[place] % 8 >= 4 else block
        block = 255 - block if inversions[place] % 2 else block
        order = list(permutations(range(3)))[channels[place] % 6]
        result[cells[place]] = block[..., order] if block.ndim == 3 else block
    return result


@pytest.mark.parametrize("small", [2, 3])
def test_an_image_of_many_parts_is_scrambled_as_documented(monkeypatch, small):
    monkeypatch.setattr("tegata.scrambling.cipher._SMALL_BLOCK", small)
    monkeypatch.setattr("tegata.scrambling.cipher._PIXELS_AT_ONCE", 100)
    pixels = np.random.default_rng(0).integers(0, 256, (30, 45, 3), np.uint8)
    scrambled = scramble(pixels, KEY, block=3, nonce=NONCE)
    np.testing.assert_array_equal(scrambled, as_documented(pixels, 3, NONCE))
    np.testing.assert_array_equal(unscramble(scrambled, KEY, block=3, nonce=NONCE), pixels)


def test_the_published_vectors():
    pattern = Pattern.derive(KEY, 8, NONCE)
    assert KEY.id == "aa2ec6d87af8f1ec"
    assert pattern.sources.tolist() == [7, 1, 2, 3, 0, 5, 6, 4]
    assert pattern.turns.tolist() == [3, 5, 4, 1, 4, 0, 3, 7]
    assert pattern.inverted.tolist() == [1, 0, 1, 0, 0, 1, 1, 0]
    assert pattern.shuffles.tolist() == [5, 0, 1, 4, 1, 4, 5, 3]
    grey = scramble(np.arange(16, dtype=np.uint8).reshape(4, 4), KEY, block=2)
    assert grey.tolist() == [[6, 7, 4, 5], [2, 3, 0, 1], [240, 241, 13, 9], [244, 245, 12, 8]]
    colour = scramble((np.arange(4500) % 251).astype(np.uint8).reshape(30, 50, 3), KEY, nonce=NONCE)
    expected = "3a74f8c4c3f8a3dc3060ba110b49b59e671f994f7359b37d83c4e5b47d822f3a"
    assert hashlib.sha256(colour.tobytes()).hexdigest() == expected


@seeded
@given(images(), st.integers(1, 30), st.sampled_from([b"", NONCE]))
def test_scrambling_is_as_documented_and_is_undone(pixels, block, nonce):
    scrambled = scramble(pixels, KEY, block=block, nonce=nonce)
    np.testing.assert_array_equal(scrambled, as_documented(pixels, block, nonce))
    restored = unscramble(scrambled, KEY, block=block, nonce=nonce)
    np.testing.assert_array_equal(restored[: len(pixels), : pixels.shape[1]], pixels)


def test_an_image_of_many_batches_in_any_memory_order():
    pixels = np.random.default_rng(0).integers(0, 256, (768, 640), np.uint8).T
    np.testing.assert_array_equal(scramble(pixels, KEY, block=32), as_documented(pixels, 32, b""))


@pytest.mark.parametrize("size", [(9, 9, 0), (9, 9, 4097), (6000, 8000, 1), (1, 100_000, 4096)])
def test_limits(size):
    with pytest.raises(TegataError, match="Choose"):
        padded_shape(*size)


def test_a_key_is_not_kept_after_its_last_use():
    key = Key.generate("etc")
    for side in (16, 32, 16):
        pixels = np.random.default_rng(side).integers(0, 256, (side, side), np.uint8)
        assert np.array_equal(unscramble(scramble(pixels, key), key), pixels)
    kept = weakref.ref(key)
    del key
    assert kept() is None
