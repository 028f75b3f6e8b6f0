"""Settings for all tests."""

from hypothesis import settings

# The same examples on every run, and no time limit, since a first call may compile.
settings.register_profile("tegata", derandomize=True, deadline=None, database=None)
settings.load_profile("tegata")
