"""Decide whether two photos show the same person."""

from dataclasses import replace
from typing import Unpack

from tegata._support.defaults import DEFAULT_FMR
from tegata._support.files import PathLike, check_outputs
from tegata.errors import TegataError
from tegata.images import Photo, file_of, format_to_write, write_image
from tegata.matching import MatcherOptions, choose_scores
from tegata.matching.protocols import Aligns, Explains, Learns, Unmirrors
from tegata.pipeline.decision import Decision
from tegata.pipeline.pipeline import Pipeline


def compare(
    reference: Photo,
    probe: Photo,
    *,
    fmr: float = DEFAULT_FMR,
    modality: str | None = None,
    cropped: bool = False,
    matcher: str | None = None,
    score: str | None = None,
    explain: PathLike | None = None,
    **options: Unpack[MatcherOptions],
) -> Decision:
    """Decide whether two photos show the same person. It may be called from many threads at once.

    Args:
        reference: The photo that is trusted: a path, bytes, a Pillow image, or a grey or RGB array.
        probe: The photo in question. Swapping the two may change the score a little.
        fmr: The false match rate to decide at: the fraction of impostors that may be accepted.
        modality: "palm" or "face". The default is palm, unless the matcher is for faces.
        cropped: The photos are regions already.
        matcher: "poc", "sift" or "embedding". The default is poc for palms, and embedding for faces.
        score: Which of the matcher's scores decides. The default is its most accurate.
        explain: Where to write a PNG or JPEG picture of the regions and of why they match or do not.
        options: The matcher's own, such as `ransac`: see `MatcherOptions`.

    Raises:
        PhotoError: A photo cannot be read or shows no usable region.
        TegataError: No threshold is calibrated for these options, or the picture cannot be written.

    Example:
        >>> from tegata.demo.hands import draw_hand
        >>> compare(draw_hand(person=1, shot=0), draw_hand(person=1, shot=1)).match
        True
    """
    asked = [] if score is None else [score]
    pipeline = Pipeline.choose(modality=modality, cropped=cropped, matcher=matcher, scores=asked, **options)
    if isinstance(engine := pipeline.matcher, Learns):
        raise TegataError(
            f"The {engine.name} matcher learns from several people, so it cannot decide on two photos. "
            "Choose another matcher, or evaluate a folder with --enroll."
        )
    (score_name,) = choose_scores(engine, asked)
    decider = pipeline.decider(fmr, score_name)
    decider.threshold()  # A wrong option is refused before any photo is read.
    if explain is not None:
        format_to_write(explain)
        check_outputs([explain], inputs=filter(None, map(file_of, (reference, probe))))

    first = pipeline.examine(reference, file_of(reference) or "the reference")
    second = pipeline.examine(probe, file_of(probe) or "the probe")
    references = engine.references([first.template], [first.region.name])
    advice = " ".join(f"{each.region.name}: {each.advice}" for each in (first, second) if each.advice)
    decision = decider.verify(
        scores := engine.score([second.template], references, [score_name]).ravel(), advice
    )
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
        method = f"{score_name} of {engine.name}" + (" with RANSAC" if options.get("ransac") else "")
        write_image(explain, draw_explanation(first.region, second.region, correspondences, decision, method))
    return decision
