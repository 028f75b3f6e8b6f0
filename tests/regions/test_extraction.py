import numpy as np
import pytest
import skimage.data
from PIL import Image

from tegata.demo.hands import draw_hand
from tegata.errors import PhotoError, TegataError
from tegata.regions import MODALITIES, Modality, extract_region


def test_a_file_and_its_pixels_give_the_same_region(tmp_path):
    photo, path = draw_hand(0), tmp_path / "hand.png"
    Image.fromarray(photo).save(path)
    region = extract_region(path)
    assert (region.pixels.shape, region.pixels.dtype, region.name) == ((160, 160), np.uint8, str(path))
    assert np.array_equal(region.pixels, extract_region(photo).pixels)


@pytest.mark.parametrize("cropped", [False, True])
def test_the_surround_gives_the_region_back(cropped):
    region = extract_region(draw_hand(0, angle=30), cropped=cropped)
    assert np.array_equal(MODALITIES["palm"].framing.recut(region.surround), region.pixels)


def test_a_cropped_photo_is_kept_as_it_is_but_not_shared():
    crop = np.random.default_rng(0).integers(0, 256, (110, 220), np.uint8)
    pixels = extract_region(crop, cropped=True).pixels
    assert np.array_equal(pixels, crop)
    assert not np.shares_memory(pixels, crop)


def test_a_huge_crop_is_shrunk_and_made_grey():
    assert extract_region(np.zeros((1500, 3000, 3), np.uint8), cropped=True).pixels.shape == (256, 512)


def test_a_tiny_crop_is_refused():
    with pytest.raises(PhotoError, match="40x8 pixels it is too small"):
        extract_region(np.zeros((8, 40), np.uint8), cropped=True)


def test_a_refusal_names_the_photo(tmp_path):
    Image.new("L", (200, 200), 128).save(tmp_path / "wall.png")
    with pytest.raises(PhotoError, match=r"wall\.png: no open hand"):
        extract_region(tmp_path / "wall.png")


def test_an_unknown_modality_lists_the_known_ones():
    with pytest.raises(TegataError, match="palm"):
        extract_region(draw_hand(0), modality="ear")


def murky(photo):
    noise = np.random.default_rng(0).normal(0, 3, photo.shape)
    return (photo / 60 + noise).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("modality", MODALITIES)
def test_a_dark_photo_is_called_dark(modality):
    for photo in (murky(draw_hand(0, size=(160, 120))), np.zeros((90, 120), np.uint8)):
        with pytest.raises(PhotoError, match="too dark"):
            extract_region(photo, modality=modality)


def test_the_other_modality_is_named_where_the_photo_shows_it():
    with pytest.raises(PhotoError, match=r"no open hand.*--modality face"):
        extract_region(skimage.data.astronaut())
    with pytest.raises(PhotoError, match=r"no face.*--modality palm"):
        extract_region(draw_hand(0), modality="face")
    with pytest.raises(PhotoError, match=r"near the camera\.$"):
        extract_region(skimage.data.brick())


def test_a_photo_that_is_found_costs_no_other_search(monkeypatch):
    monkeypatch.setitem(MODALITIES, "face", Modality(pytest.fail, MODALITIES["face"].framing))
    assert extract_region(draw_hand(0)).pixels.shape == (160, 160)
