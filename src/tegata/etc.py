"""What the `tegata etc` commands do. The cipher on arrays is in `tegata.scrambling`.

EtC images hide little: see docs/security.md, and run `audit` on them.
"""

from functools import partial
from pathlib import Path

from tegata._support.defaults import DEFAULT_BLOCK, DEFAULT_LIGHTING
from tegata._support.files import PathLike
from tegata._support.parallel import Progress, no_progress
from tegata.errors import PhotoError, TegataError
from tegata.images import (
    JPEG_QUALITY,
    encode_image,
    format_to_write,
    lost_on_reading,
    read_photo,
    read_written,
)
from tegata.keys import Key, KeyLike, read_key, write_key
from tegata.regions.extraction import extract_region
from tegata.regions.preparation import check_lighting, prepare_face
from tegata.scrambling import jobs
from tegata.scrambling.audit.run import Audit, audit
from tegata.scrambling.cipher import PURPOSE, check_block
from tegata.scrambling.encoding import decode, encode
from tegata.scrambling.header import FACE_SIDE, Header
from tegata.scrambling.jobs import Conversion, Output
from tegata.scrambling.recognition import recognise

__all__ = ["Audit", "Conversion", "audit", "decrypt", "encrypt", "keygen"]

PREPARATION_VERSION = 1
"""Raised whenever faces made for matching can no longer be compared with earlier ones."""

_FEW_BLOCKS = 16  # So few can be put in order by eye.
_SCRAMBLED_ALREADY = "it is scrambled already. Use the original, or decrypt it first."


def keygen(path: PathLike) -> Key:
    """Make an EtC key and save it in a new file that only its owner can read."""
    key = Key.generate(PURPOSE)
    write_key(path, key)
    return key


def encrypt(
    source: PathLike,
    out: PathLike,
    *,
    key: KeyLike,
    for_matching: bool = False,
    block: int = DEFAULT_BLOCK,
    jpeg: int | None = None,
    cropped: bool = False,
    lighting: str | None = None,
    progress: Progress = no_progress,
) -> Conversion:
    """Scramble a photo, or each photo of a folder, and write its header beside it as well as in it.

    Args:
        source: A file or a folder.
        out: A folder, in which the tree is kept, or for one photo a name that ends in .png or .jpg.
        key: An EtC key or its file.
        for_matching: Keep only the face, grey and 64x64, under one pattern for all, so that eigenfaces
            can be matched without the key. Otherwise the whole photo is kept, under a pattern of its own.
        block: The side of a block in pixels. For matching it must divide 64.
        jpeg: Write JPEG of this quality, from 1 to 100. The default is PNG, which decrypts exactly.
        cropped: For matching: the photos are face regions already.
        lighting: For matching: "corrected", the default, or "none".
        progress: Is told how far the work is.
    """
    source, out, key = Path(source), Path(out), read_key(key, PURPOSE)
    check_block(block)
    quality = _quality(source, out, jpeg)
    if for_matching:
        lighting = lighting or DEFAULT_LIGHTING
        check_lighting(lighting)
        if FACE_SIDE % block:
            raise TegataError(
                f"blocks of {block} do not fill a face of {FACE_SIDE} pixels. Choose 4, 8 or 16."
            )
        work = partial(_encrypt_face, cropped=cropped, lighting=lighting)
    elif cropped or lighting:
        raise TegataError("--cropped and --lighting concern faces for matching. Add --for-matching.")
    else:
        work = partial(_encrypt_photo)
    outputs = jobs.plan(source, out, ".jpg" if quality else ".png")
    return jobs.run(partial(work, key=key, block=block, quality=quality), source, outputs, progress)


def decrypt(source: PathLike, out: PathLike, *, key: KeyLike, progress: Progress = no_progress) -> Conversion:
    """Restore an EtC image, or each one of a folder, as PNG. The arguments are those of `encrypt`."""
    source, out, key = Path(source), Path(out), read_key(key, PURPOSE)
    quality = _quality(source, out, None)
    outputs = jobs.plan(source, out, ".png")
    jobs.refuse_header_files(list(outputs.values()))
    return jobs.run(partial(_decrypt_photo, key=key, quality=quality), source, outputs, progress)


def _quality(source: Path, out: Path, jpeg: int | None) -> int | None:
    """Return the JPEG quality that the option and the output's name ask for, or None for PNG."""
    if jpeg is not None and not 1 <= jpeg <= 100:
        raise TegataError(f"there is no JPEG quality {jpeg}. Choose one from 1 to 100.")
    if not jobs.names_a_file(source, out):
        return jpeg
    if format_to_write(out) == "JPEG":
        return jpeg or JPEG_QUALITY
    if jpeg:
        raise TegataError(f"{out}: --jpeg writes a JPEG. End the name in .jpg.")
    return None


def _encrypt_photo(photo: Path, key: Key, block: int, quality: int | None) -> Output:
    picture = read_photo(photo)
    if recognise(picture):
        raise PhotoError(_SCRAMBLED_ALREADY, picture.name)
    try:
        content, header = encode(picture.pixels, key, block=block, quality=quality)
    except PhotoError as error:
        raise error.about(picture.name) from None
    lost = [f"Lossy: only 8-bit grey or RGB is kept, not {each}." for each in lost_on_reading(photo)]
    return Output(content, header, [*lost, *_losses(header), *_cautions(header)])


def _encrypt_face(
    photo: Path, key: Key, block: int, quality: int | None, cropped: bool, lighting: str
) -> Output:
    region = extract_region(photo, modality="face", cropped=cropped)
    if region.scrambling:
        raise PhotoError(_SCRAMBLED_ALREADY, region.name)
    face = prepare_face(region.pixels, lighting)
    content, header = encode(
        face, key, block=block, quality=quality, preparation=(lighting, PREPARATION_VERSION)
    )
    return Output(content, header, [*_losses(header), *_cautions(header)])


def _decrypt_photo(photo: Path, key: Key, quality: int | None) -> Output:
    plain, scrambled = decode(read_written(photo), key)
    notes = _losses(scrambled.header)
    if not scrambled.intact:
        notes.append("Lossy: the scrambled pixels have changed since they were written, as on re-saving.")
    if quality:
        notes.append("Lossy: the result is saved as JPEG. A name that ends in .png keeps every pixel.")
    return Output(encode_image(plain, quality=quality), None, notes)


def _losses(header: Header) -> list[str]:
    notes = []
    if header.scrambling:
        face = f"a grey {FACE_SIDE}x{FACE_SIDE} face (lighting: {header.lighting})"
        notes.append(f"Lossy: for matching, only {face} is kept.")
    if header.quality:
        notes.append(f"Lossy: JPEG of quality {header.quality} does not decrypt to the exact pixels.")
    return notes


def _cautions(header: Header) -> list[str]:
    height, width = header.shape
    if height * width <= _FEW_BLOCKS * header.block**2:
        return [f"With {_FEW_BLOCKS} blocks or fewer, an image stays in plain sight. Choose smaller blocks."]
    return []
