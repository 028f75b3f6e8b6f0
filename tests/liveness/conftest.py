import pytest

from tegata.demo.moving import film_hand, film_head
from tegata.pipeline import Pipeline


@pytest.fixture(scope="package")
def palms():
    return Pipeline.choose()


@pytest.fixture(scope="package")
def faces():
    return Pipeline.choose(modality="face", matcher="poc")


@pytest.fixture(scope="package")
def hand():
    return list(film_hand(1))


@pytest.fixture(scope="package")
def head():
    return list(film_head(1))


@pytest.fixture(params=["palm", "face"])
def filmed(request):
    """A pipeline, and synthetic frames of the movement that it asks for."""
    names = ("palms", "hand") if request.param == "palm" else ("faces", "head")
    return tuple(map(request.getfixturevalue, names))
