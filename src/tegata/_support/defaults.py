"""What the library and the command line assume unless told otherwise. Importing this costs nothing."""

DEFAULT_BLOCK = 8
DEFAULT_FACE_MATCHER = "embedding"
DEFAULT_FMR = 1e-4
DEFAULT_LIGHTING = "corrected"
DEFAULT_MATCHER = "poc"
DEFAULT_MODALITY = "palm"
DEFAULT_SCRAMBLED_MATCHER = "eigenface"

LOWEST_FMR, HIGHEST_FMR = 1e-10, 0.1

MAX_MEGAPIXELS = 250
"""Larger images are refused from their header. The largest phone sensors have 200."""
