"""Exact integer arithmetic on the processor's vectors: the hot path of matching."""
