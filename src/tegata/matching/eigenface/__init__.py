"""Kernel eigenfaces with linear SVMs (Kitayama and Kiya 2018), which give EtC images the plain results.

`Eigenfaces` stays in its own module, `transformer`, because scoring has no need of scikit-learn.
"""

from tegata.matching.eigenface.matcher import EigenfaceMatcher
from tegata.matching.eigenface.model import FaceModel

__all__ = ["EigenfaceMatcher", "FaceModel"]
