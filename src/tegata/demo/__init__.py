"""Synthetic hands and faces, and a tour of Tegata that needs no photos."""

from tegata.demo.tour import run_demo

__all__ = ["run_demo"]
