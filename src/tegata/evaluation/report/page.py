"""Fill the page's templates and write it."""

from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from tegata._support.files import PathLike, open_atomic
from tegata._support.text import percent, printable, signed_percent
from tegata.evaluation.report.figures import draw_figures
from tegata.evaluation.report.photos import Photos, group_by_reason
from tegata.evaluation.results import Evaluation


@dataclass(frozen=True)
class ListLengths:
    """How much of each list is shown, so that the page stays one that people read."""

    findings: int = 50  # label errors, and groups of duplicates
    copies: int = 10  # photos in one group of duplicates
    reasons: int = 20  # for failure
    failed: int = 60  # photos for each reason


def write_report(path: PathLike, evaluation: Evaluation, *, thumbnails: bool = False) -> None:
    """Write an evaluation as one self-contained HTML file, whole or not at all.

    Photos are named by their path within the evaluated folder, and that folder by its last part alone.

    Args:
        path: The file to write.
        evaluation: What `evaluate` returned.
        thumbnails: Show the photos that are named. Whoever gets the report then gets biometric data.
    """
    page = _environment().get_template("report.html")
    html = page.render(
        result=evaluation,
        settings=evaluation.settings,
        details=evaluation.details,
        figures=draw_figures(evaluation),
        photos=Photos(evaluation.settings, evaluation.details.sources),
        failures=group_by_reason(evaluation.failed),
        thumbnails=thumbnails,
        limits=ListLengths(),
    )
    with open_atomic(path) as file:
        file.write(html.encode())


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        percent=percent,
        count="{:,}".format,
        score="{:#.4g}".format,
        signed=signed_percent,
        hundredths="{:.2%}".format,
    )
    return environment


def _as_text(value: object) -> object:
    """Spell out what escaping leaves: control codes, direction marks and undecodable bytes."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
