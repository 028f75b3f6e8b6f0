"""Who may ask a gallery, and how often."""

from tegata.access.access import Access, Caller
from tegata.gallery.tokens import Grant, Role

__all__ = ["Access", "Caller", "Grant", "Role"]
