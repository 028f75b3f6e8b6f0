"""The tuned constants of the face finder, from the tuning sets (london, orl, yale-b).

A *span* is the distance between the eyes.
"""

from dataclasses import dataclass

from tegata.regions.framing import Framing

FACE_FRAMING = Framing(size=128, span=56, height=44, margin=32, version=1)


@dataclass(frozen=True)
class Settings:
    """Each constant with its unit and its reason."""

    window_span: float = 9.2
    window_drop: float = 0.3
    max_span: float = 0.65
    min_span: float = 14
    min_span_share: float = 0.02
    sweep_step: float = 1.2
    sweep_tilts: tuple[float, ...] = (0, -22, 22)
    sweep_stride: int = 2
    overhang: float = 0.8
    poll_reach: float = 0.35
    poll_zooms: tuple[float, ...] = (0.8, 0.9, 1, 1.11, 1.25)
    poll_tilts: tuple[float, ...] = (-16, -8, 0, 8, 16)
    min_votes: int = 10
    vote_weight: float = 0.25
    min_evidence: float = 1.75
    rival_size: float = 0.6
    black: float = 12
    faint: float = 0.02
    sketch_span: int = 20
    sketch_reach: float = 0.2
    sketch_zooms: tuple[float, ...] = (0.8, 0.86, 0.93, 1, 1.08, 1.16, 1.25)
    sketch_tilts: tuple[float, ...] = (-12, -8, -4, 0, 4, 8, 12)
    sketch_softness: float = 0.015
    sketch_shading: float = 0.2
    sketch_contrast: float = 0.3
    eye_span: int = 56
    eye_slack: float = 0.035
    iris_weight: float = 0.5
    symmetry_weight: float = 0.3
    drift_weight: float = 1.0
    eye_softness: float = 0.03
    eye_doubt: float = 0.045
    iris_radius: float = 0.092


SETTINGS = Settings()
