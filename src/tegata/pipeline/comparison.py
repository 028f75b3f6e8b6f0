"""Decide whether two photos show the same person."""

from dataclasses import replace
from typing import Unpack

from tegata._support.defaults import DEFAULT_FMR
from tegata._support.files import PathLike, check_outputs
from tegata.errors import TegataError
from tegata.images import file_of, format_to_write, write_image
from tegata.matching import MatcherLike, MatcherOptions
from tegata.matching.protocols import Aligns, Explains, Unmirrors
from tegata.pipeline.decision import Decision
from tegata.pipeline.own_calibration import CalibrationLike
from tegata.pipeline.pipeline import Comparable
from tegata.pipeline.scoring import score_templates
from tegata.pipeline.templates import choose_for


def compare(
    reference: Comparable,
    probe: Comparable,
    *,
    fmr: float = DEFAULT_FMR,
    modality: str | None = None,
    cropped: bool | None = None,
    matcher: MatcherLike | None = None,
    score: str | None = None,
    calibration: CalibrationLike | None = None,
    explain: PathLike | None = None,
    **options: Unpack[MatcherOptions],
) -> Decision:
    """Decide whether two photos show the same person. It may be called from many threads at once.

    Args:
        reference: The photo that is trusted: a path, bytes, a Pillow image, or a grey or RGB array.
            Or its `Template`, which then gives the options that are left out.
        probe: The photo in question. Swapping the two may change the score a little.
        fmr: The false match rate to decide at: the fraction of impostors that may be accepted.
        modality: "palm" or "face". The default is palm, unless the matcher is for faces.
        cropped: The photos are regions already.
        matcher: "poc", "sift", "embedding", or your own: an object, a function that embeds a region, or the
            name of an entry point. The default is poc for palms, and embedding for faces.
        score: Which of the matcher's scores decides. The default is its most accurate.
        calibration: What `calibrate` returned or wrote, to decide by in place of the shipped thresholds.
        explain: Where to write a PNG or JPEG picture of the regions and of why they match or do not.
        options: The matcher's own, such as `ransac`: see `MatcherOptions`.

    Raises:
        PhotoError: A photo cannot be read or shows no usable region.
        TemplateError: A template was made with other options than these, or than the other one.
        TegataError: No threshold is calibrated for these options, or the picture cannot be written.

    Example:
        >>> from tegata.demo.hands import draw_hand
        >>> compare(draw_hand(person=1, shot=0), draw_hand(person=1, shot=1)).match
        True
    """
    pipeline, score_name = choose_for([reference, probe], modality, cropped, matcher, score, options)
    pipeline, engine = pipeline.calibrated(calibration), pipeline.matcher
    decider = pipeline.decider(fmr, score_name)
    decider.threshold()  # A wrong option is refused before any photo is read.
    if explain is not None:
        format_to_write(explain)
        check_outputs([explain], inputs=filter(None, map(file_of, (reference, probe))))

    first = pipeline.examine(reference, file_of(reference) or "the reference")
    second = pipeline.examine(probe, file_of(probe) or "the probe")
    scores = score_templates(engine, [second.template], [first.template], score_name)[0]
    advice = " ".join(f"{each.region.name}: {each.advice}" for each in (first, second) if each.advice)
    decision = decider.verify(scores, advice)
    if decision and pipeline.misjudges(each.region.pixels for each in (first, second)):
        decision = pipeline.for_faces().decider(fmr, score_name).verify(scores, advice)

    if explain is not None and isinstance(engine, Aligns):
        from tegata.pipeline.likeness import draw_likeness  # Matplotlib is slow to import.

        one, other = (
            (each.region.name, engine.aligned(pipeline.framing.recut(each.region.surround, in_colour=True)))
            for each in (first, second)
        )
        write_image(explain, draw_likeness(one, other, decision, decider.thresholds))
    elif explain is not None:
        from tegata.pipeline.explanation import draw_explanation  # Matplotlib is slow to import.

        if not isinstance(engine, Explains):
            raise TegataError(f"The {engine.name} matcher has no correspondences to draw. Choose another.")
        if (
            decision
            and isinstance(engine, Unmirrors)
            and engine.lies_mirrored(first.template, second.template)
        ):
            turned = replace(second.region, pixels=second.region.pixels[:, ::-1].copy())
            turned = replace(turned, name=f"{turned.name}, mirrored")
            second = replace(second, region=turned, template=pipeline.matcher.template(turned.pixels))
        correspondences = engine.correspond(first.template, second.template)
        method = f"{score_name} of {engine.name}" + (
            " with RANSAC" if pipeline.settings["options"].get("ransac") else ""
        )
        write_image(explain, draw_explanation(first.region, second.region, correspondences, decision, method))
    return decision
