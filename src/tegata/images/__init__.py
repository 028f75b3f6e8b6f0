"""From any photo to pixels, and from pixels to a file. Nothing else decodes or encodes an image."""

from tegata._support.defaults import MAX_MEGAPIXELS
from tegata.images.reading import (
    SUFFIXES,
    Photo,
    Picture,
    lost_on_reading,
    read_photo,
    read_size,
    read_written,
    to_grey,
)
from tegata.images.sources import file_of, is_several
from tegata.images.writing import JPEG_QUALITY, encode_image, format_to_write, write_image

__all__ = [
    "JPEG_QUALITY",
    "MAX_MEGAPIXELS",
    "SUFFIXES",
    "Photo",
    "Picture",
    "encode_image",
    "file_of",
    "format_to_write",
    "is_several",
    "lost_on_reading",
    "read_photo",
    "read_size",
    "read_written",
    "to_grey",
    "write_image",
]
