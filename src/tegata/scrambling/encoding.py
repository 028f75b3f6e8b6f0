"""One photo to the bytes and header of its EtC image, and back."""

import secrets

from tegata._support.arrays import Pixels
from tegata.errors import PhotoError
from tegata.images import Picture, encode_image, read_photo
from tegata.keys import Key
from tegata.scrambling.cipher import scramble, unscramble
from tegata.scrambling.fingerprints import digest_of, tile_means
from tegata.scrambling.header import FOR_MATCHING, PER_IMAGE, Header
from tegata.scrambling.recognition import HEADER_SUFFIX, Scrambled, recognise

_NONCE_BYTES = 16


def encode(
    pixels: Pixels, key: Key, *, block: int, quality: int | None, preparation: tuple[str, int] | None = None
) -> tuple[bytes, Header]:
    """Return the file of an EtC image, and the header that it carries.

    Args:
        pixels: Grey or RGB.
        key: An EtC key.
        block: The side of a block.
        quality: That of a JPEG, or None for a PNG.
        preparation: For a prepared face, its lighting and version. All such faces share one pattern.
    """
    nonce = b"" if preparation else secrets.token_bytes(_NONCE_BYTES)
    lighting, version = preparation or ("", 0)
    scrambled = scramble(pixels, key, block=block, nonce=nonce)
    stored = read_photo(encode_image(scrambled, quality=quality)).pixels if quality else scrambled
    header = Header(
        mode=FOR_MATCHING if preparation else PER_IMAGE,
        key_id=key.id,
        block=block,
        width=pixels.shape[1],
        height=pixels.shape[0],
        channels=1 if pixels.ndim == 2 else 3,
        nonce=nonce.hex(),
        lighting=lighting,
        preparation=version,
        quality=quality or 0,
        digest=digest_of(stored),
        sketch=tile_means(stored, block),
    ).signed(key)
    return encode_image(scrambled, quality=quality, comment=header.to_json()), header


def decode(picture: Picture, key: Key) -> tuple[Pixels, Scrambled]:
    """Return the pixels that an EtC image was made from, and the image as it was recognised.

    Raises:
        PhotoError: No header fits the picture, the header was altered, or the key is another.
    """
    scrambled = recognise(picture)
    if scrambled is None:
        raise PhotoError(
            f"no EtC header is in it or beside it. If it is scrambled, put its {HEADER_SUFFIX} file "
            "next to it, and use a copy that was not resized or edited.",
            picture.name,
        )
    header = scrambled.header
    try:
        header.verify(key)
    except PhotoError as error:
        raise error.about(picture.name) from None
    plain = unscramble(scrambled.pixels, key, block=header.block, nonce=bytes.fromhex(header.nonce))
    return plain[: header.height, : header.width], scrambled
