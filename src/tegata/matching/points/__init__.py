"""Corresponding points: what the two matchers of the palm paper share."""
