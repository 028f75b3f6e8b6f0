"""Synthetic hands, and a tour of Tegata that needs no photos."""
