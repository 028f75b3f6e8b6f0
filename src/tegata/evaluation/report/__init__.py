"""An evaluation as one HTML file, which runs no script and loads nothing."""

from tegata.evaluation.report.page import write_report

__all__ = ["write_report"]
