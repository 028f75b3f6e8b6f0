"""What to tell the person in front of the camera."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Guidance:
    """The answer to one frame.

    Attributes:
        step: A stable code: "show", "closer", "farther", "turn_over", "open", "face", "curl", "turn",
            "hold", "retry", "other_hand" or "done".
        advice: The same in a few words for the person.
        present: Whether a hand or a face is in view.
        progress: From 0 to 1.
    """

    step: str
    advice: str
    present: bool = True
    progress: float = 0


HOLD = Guidance("hold", "Hold still")
DONE = Guidance("done", "Done", progress=1)


def retry(reason: str) -> Guidance:
    """Pass on why a frame was of no use."""
    return Guidance("retry", reason[:1].upper() + reason[1:])
