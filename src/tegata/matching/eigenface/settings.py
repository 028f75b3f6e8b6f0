"""The constants of the eigenface matcher, tuned on Extended Yale B and the AT&T faces."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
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


SETTINGS = Settings()
