"""Fit thresholds on the scores of strangers: the shipped ones, and those for a user's own photos."""

from tegata.calibration.run import FolderCalibration, calibrate

__all__ = ["FolderCalibration", "calibrate"]
