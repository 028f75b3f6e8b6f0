"""Match faces by the directions that a pretrained network gives them."""

from tegata.matching.embedding.matcher import EmbeddingMatcher

__all__ = ["EmbeddingMatcher"]
