"""Settings for all tests."""

import os
from importlib.util import find_spec
from pathlib import Path

from hypothesis import settings

# No test downloads the face model. This package holds a copy, which must have the pinned hash as well.
os.environ["TEGATA_MODELS"] = str(Path(find_spec("face_recognition_models").origin).with_name("models"))

# The same examples on every run, and no time limit, since a first call may compile.
settings.register_profile("tegata", derandomize=True, deadline=None, database=None)
settings.load_profile("tegata")
