"""The options that several commands share. The library checks their values."""

from pathlib import Path
from typing import Annotated

from typer import Option

SCORE_HELP = (
    "agreement (poc only), fused, count, count-sum or concentration; margin or open-set for eigenface; "
    "similarity for embedding. The default is the most accurate."
)
MATCHER_HELP = (
    "poc (the default for palms), embedding (for faces), eigenface (for EtC images), sift, "
    "or one that another package offers."
)

Modality = Annotated[str | None, Option("--modality", metavar="NAME", help="palm (the default) or face.")]
Cropped = Annotated[bool, Option("--cropped", help="The images are regions already, of any size.")]
Matcher = Annotated[str | None, Option("--matcher", metavar="NAME", help=MATCHER_HELP)]
Calibration = Annotated[
    Path | None,
    Option("--calibration", metavar="FILE", help="Decide by the thresholds that tegata calibrate wrote."),
]
Kernel = Annotated[
    str | None, Option("--kernel", metavar="NAME", help="For eigenface: linear, poly or rbf (the default).")
]
Components = Annotated[
    int | None, Option("--components", metavar="M", help="For eigenface: how many components to keep.")
]
Lighting = Annotated[
    str | None,
    Option(
        "--lighting", metavar="NAME", help="For eigenface: corrected (the default), or none for plain pixels."
    ),
]
Ransac = Annotated[bool, Option("--ransac", help="Remove outlying correspondences before scoring.")]
Fmr = Annotated[
    float,
    Option("--fmr", metavar="F", help="Decide at this false match rate: the fraction of impostors let in."),
]
Live = Annotated[
    bool,
    Option("--live", help="Take a video or a folder of frames for a photo, and match only if it shows life."),
]
Json = Annotated[bool, Option("--json", help="Print the result as one JSON document.")]

Location = Annotated[
    str | None,
    Option(
        "--gallery",
        metavar="PATH_OR_URL",
        help="A file or a postgresql:// URL. The default is $TEGATA_GALLERY, or a file in your data folder.",
    ),
]
KeyFile = Annotated[
    Path | None,
    Option(
        "--key",
        metavar="FILE",
        help="The gallery's key. The default is $TEGATA_KEY_FILE, or a file in your config folder.",
    ),
]
Create = Annotated[
    bool, Option("--create", help="Make a new gallery even though the key that is named exists already.")
]
KeptCalibration = Annotated[
    Path | None,
    Option("--calibration", metavar="FILE", help="Thresholds from tegata calibrate. The gallery keeps them."),
]
GalleryModality = Annotated[
    str | None,
    Option("--modality", metavar="NAME", help="palm (the default) or face. A gallery remembers it."),
]
