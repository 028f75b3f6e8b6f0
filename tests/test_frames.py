import os
import struct
from itertools import repeat

import cv2
import numpy as np
import pytest

from tegata.errors import TegataError
from tegata.images import frames as reading
from tegata.images import write_image
from tegata.images.frames import read_frames


def write_video(path, count=6, rate=30, codec="mp4v"):
    """Frames that are red on the left, and on the right ever lighter."""
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), rate, (64, 32))
    for at in range(count):
        frame = np.full((32, 64, 3), 20 * at, np.uint8)
        frame[:, :32] = (0, 0, 255)
        writer.write(frame)
    writer.release()
    return path


def numbers(frames):
    return [round(frame.pixels[-4:, -4:].mean() / 20) for frame in frames]


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "mp4v"), ("a.avi", "MJPG"), ("a.mkv", "mp4v")])
def test_a_video_is_read_in_order_and_in_rgb_whatever_it_is_called(tmp_path, name, codec):
    path = write_video(tmp_path / name, codec=codec).rename(tmp_path / "手形 %02d")
    frames = list(read_frames(path, max_side=32))
    assert numbers(frames) == [0, 1, 2, 3, 4, 5]
    assert frames[2].name == f"{path}, frame 3"
    assert frames[0].pixels.shape == (16, 32, 3)
    assert frames[0].pixels[4, 4] == pytest.approx((255, 0, 0), abs=12)


def test_a_video_from_an_upright_phone_is_turned(tmp_path):
    path = write_video(tmp_path / "a.mp4")
    content = bytearray(path.read_bytes())
    matrix = content.index(b"tkhd") + 44
    content[matrix : matrix + 20] = struct.pack(">5i", 0, 1 << 16, 0, -1 << 16, 0)  # a quarter turn clockwise
    path.write_bytes(content)
    pixels = next(read_frames(path)).pixels
    assert pixels.shape == (64, 32, 3)
    assert pixels[4, 16] == pytest.approx((255, 0, 0), abs=12)


def test_fast_and_endless_sources_are_cut_down(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_FRAMES", 3)
    assert numbers(read_frames(write_video(tmp_path / "a.mp4", 12, rate=120))) == [0, 4, 8]
    assert len(list(read_frames(repeat(np.zeros((8, 8), np.uint8))))) == 3


def test_a_folder_is_read_in_the_natural_order_of_its_names(tmp_path):
    for at, name in enumerate(["f.png", "f1.png", "F2.png", "f03.png", "f10.png", "g0.png"]):
        write_image(tmp_path / name, np.full((8, 8), 20 * at, np.uint8))
    (tmp_path / "notes.txt").touch()
    assert numbers(read_frames(tmp_path)) == [0, 1, 2, 3, 4, 5]


def test_one_photo_is_one_frame_and_a_stack_is_many(tmp_path):
    photo = np.zeros((8, 9, 3), np.uint8)
    write_image(path := tmp_path / "a.png", photo)
    sources = [photo, photo[..., 0], path, path.read_bytes(), np.array([photo] * 2), np.zeros((5, 8, 9))]
    assert [len(list(read_frames(source))) for source in sources] == [1, 1, 1, 1, 2, 5]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "no such file"),
        (lambda path: path.touch(), "not a video"),
        (lambda path: path.mkdir(), "no photos"),
        (os.mkfifo, "not a regular file"),
        (lambda path: path.write_bytes(write_video(path).read_bytes()[:200]), "damaged"),
        (lambda path: path.write_text("ffconcat version 1.0\nfile other.mp4\n"), "not a video"),
    ],
)
def test_what_is_no_video_is_refused_by_name_and_without_noise(tmp_path, capfd, make, cause):
    write_video(tmp_path / "other.mp4")
    make(tmp_path / "a.mp4")
    with pytest.raises(TegataError, match=f"a.mp4: .*{cause}"):
        list(read_frames(tmp_path / "a.mp4"))
    assert "WARN" not in capfd.readouterr().err
