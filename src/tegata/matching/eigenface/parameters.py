"""The constants of the eigenface matcher, tuned on Extended Yale B and the AT&T faces."""

from dataclasses import dataclass

OPEN_SET = "open-set"
"""The name of the score that decides."""


@dataclass(frozen=True)
class EigenfaceParameters:
    """The subspace, the SVMs, and the thresholds that a gallery finds for itself."""

    kernel: str = "rbf"
    """It has the lowest error rates, and answers a face unlike all enrolled ones most weakly."""
    components: int = 240
    """Twice the paper's most, which helps in harsh light."""
    degree: int = 2
    """Of the polynomial kernel."""
    max_faces: int = 3000
    """Faces that span the subspace. Their kernel matrix takes 72 MB, and a query's time grows with them."""
    penalty: float = 100.0
    """The SVM's C, for features of at most unit length."""
    rivals: int = 1000
    """Photos of others that a person's SVM is trained against: the most alike, where the margin is set."""
    familiarity: float = 1.0
    """In the open-set score, the weight of the share of a face's length that lies in the subspace."""
    folds: int = 5
    """Fits that calibrate a gallery, each without that part of its people."""
    tail_share: float = 0.1
    """Strangers' scores fall off about exponentially within this highest share of them."""
    tail_pairs: int = 50
    """Pairs of people that the tail holds at most. A rate that more pairs reach is read off as it is."""
    caution: float = 0.7
    """`verify` aims at this part of the FMR. A fold's model, with fewer faces, finds strangers stranger."""
    identify_reach: int = 7
    """`identify` goes down to an FMR of one in this many times the people: as far as it was checked."""


EIGENFACE = EigenfaceParameters()
