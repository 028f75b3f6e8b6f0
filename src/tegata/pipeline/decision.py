"""The answers to "is this the same person?" and "who is this?"."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Self


@dataclass(frozen=True, kw_only=True)
class _Answer:
    """The remarks that either answer may carry.

    Attributes:
        advice: How to take a better photo, if this one failed and its quality may be the cause.
        live: Whether life was shown, or None if that was not checked. Without it nobody is accepted.
    """

    live: bool | None = field(default=None, repr=False)
    advice: str = field(default="", repr=False)

    def summary(self) -> dict[str, Any]:
        """Return what `--json` prints, which leaves out the remarks that were not made."""
        unmade = {each.name for each in fields(_Answer) if getattr(self, each.name) == each.default}
        return {name: value for name, value in vars(self).items() if name not in unmade}

    def remark(self) -> str:
        """Return the advice as it ends the answer in words."""
        return f". Advice: {self.advice}" if self.advice else ""


@dataclass(frozen=True)
class Decision(_Answer):
    """Whether a probe matches its reference. It is true exactly when it is a match.

    Attributes:
        match: Whether the score reaches the threshold.
        score: Higher means more alike. Only scores of one matcher and one name can be compared.
        threshold: The lowest score that is accepted at `fmr`.
        fmr: The fraction of impostors that the threshold is set to let through.
    """

    match: bool
    score: float
    threshold: float
    fmr: float

    def refused(self, **remarks: Any) -> Self:
        """Return the answer with nobody accepted, whatever the score."""
        return replace(self, match=False, **remarks)

    def __bool__(self) -> bool:
        return self.match

    def __str__(self) -> str:
        if self.live is False:
            return f"No match: no life was shown{self.remark()}"
        verdict, relation = (
            ("Live match" if self.live else "Match", "reaches") if self.match else ("No match", "is below")
        )
        return (
            f"{verdict}: score {self.score:.4g} {relation} the threshold of {self.threshold:.4g} "
            f"for an FMR of {100 * self.fmr:g}%{self.remark()}"
        )


@dataclass(frozen=True)
class Identification(_Answer):
    """Whose photo it is. It is true exactly when someone was found.

    Attributes:
        person: The best match, or None for nobody.
        score: The best score, or None in an empty gallery.
        threshold: The lowest score that is accepted, which grows with the gallery.
        others: Who else reaches the threshold, best first, as when one palm was forced under two names.
    """

    person: str | None
    score: float | None
    threshold: float
    others: tuple[str, ...] = ()

    def refused(self, **remarks: Any) -> Self:
        """Return the answer with nobody accepted, whatever the score."""
        return replace(self, person=None, others=(), **remarks)

    def __bool__(self) -> bool:
        return self.person is not None
