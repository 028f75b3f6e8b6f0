"""What the library and the command line assume unless told otherwise. Importing this costs nothing."""

DEFAULT_BLOCK = 8
DEFAULT_FMR = 1e-4
DEFAULT_LIGHTING = "corrected"
DEFAULT_MATCHER = "poc"
DEFAULT_MODALITY = "palm"
