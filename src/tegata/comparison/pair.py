"""Decide whether two photos show the same person."""

import os
from typing import Any, Protocol, Unpack, runtime_checkable

from tegata.comparison.decision import Decision
from tegata.defaults import DEFAULT_FMR, DEFAULT_MATCHER, DEFAULT_MODALITY
from tegata.errors import TegataError
from tegata.files import PathLike, check_outputs
from tegata.images import Photo, format_to_write, write_image
from tegata.matching import MatcherOptions, choose_scores, create_matcher
from tegata.matching.correspondences import Correspondences
from tegata.matching.intake import Intake
from tegata.matching.thresholds import require_threshold


@runtime_checkable
class _Explainable(Protocol):
    def correspond(self, reference: Any, probe: Any) -> Correspondences: ...


def compare(
    reference: Photo,
    probe: Photo,
    *,
    fmr: float = DEFAULT_FMR,
    modality: str = DEFAULT_MODALITY,
    cropped: bool = False,
    matcher: str = DEFAULT_MATCHER,
    score: str | None = None,
    explain: PathLike | None = None,
    **options: Unpack[MatcherOptions],
) -> Decision:
    """Decide whether two photos show the same person. It may be called from many threads at once.

    Args:
        reference: The photo that is trusted: a path, bytes, a Pillow image, or a grey or RGB array.
        probe: The photo in question. Swapping the two may change the score a little.
        fmr: The false match rate to decide at: the fraction of impostors that may be accepted.
        modality: What the photos show.
        cropped: The photos are regions already.
        matcher: How corresponding points are found: "poc" or "sift".
        score: Which of the matcher's scores decides. The default is its most accurate.
        explain: Where to write a PNG or JPEG picture of the regions, correspondences and displacements.
        options: The matcher's own, such as `ransac`: see `MatcherOptions`.

    Raises:
        PhotoError: A photo cannot be read or shows no usable region.
        TegataError: No threshold is calibrated for these options, or the picture cannot be written.

    Example:
        >>> from tegata.demo.hands import draw_hand
        >>> compare(draw_hand(person=1, shot=0), draw_hand(person=1, shot=1)).match
        True
    """
    engine = create_matcher(matcher, **options)
    if engine.learns:
        raise TegataError(
            f"The {engine.name} matcher learns from several people, so it cannot decide on two photos. "
            "Choose another matcher, or evaluate a folder with --enroll."
        )
    intake = Intake(engine, modality, cropped)
    (score_name,) = choose_scores(engine, [] if score is None else [score])
    threshold = require_threshold(engine, score_name, modality, fmr)
    if explain is not None:
        format_to_write(explain)
        check_outputs([explain], inputs=filter(None, map(_file_of, (reference, probe))))

    reference_region, reference_template = intake.take(reference, _file_of(reference) or "the reference")
    probe_region, probe_template = intake.take(probe, _file_of(probe) or "the probe")
    references = engine.references([reference_template], [reference_region.name])
    decision = Decision.from_score(
        engine.score([probe_template], references, [score_name]).item(), threshold, fmr
    )

    if explain is not None:
        from tegata.comparison.explanation import draw_explanation  # Matplotlib is slow to import.

        if not isinstance(engine, _Explainable):
            raise TegataError(f"The {engine.name} matcher has no correspondences to draw. Choose another.")
        correspondences = engine.correspond(reference_template, probe_template)
        method = f"{score_name} of {engine.name}" + (" with RANSAC" if options.get("ransac") else "")
        write_image(
            explain, draw_explanation(reference_region, probe_region, correspondences, decision, method)
        )
    return decision


def _file_of(photo: Photo) -> str:
    """Return the path that a photo comes from, or "". A Pillow image remembers its file."""
    return os.fsdecode(photo if isinstance(photo, str | os.PathLike) else getattr(photo, "filename", ""))
