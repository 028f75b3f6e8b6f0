"""EtC: scramble an image block by block so that it still compresses, and audit how little that hides."""

from tegata.scrambling.cipher import Pattern, scramble, unscramble
from tegata.scrambling.header import Header, Scrambling

__all__ = ["Header", "Pattern", "Scrambling", "scramble", "unscramble"]
