"""Verify people by palm and face, at a stated error rate."""
