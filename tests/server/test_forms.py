"""A form is read alike however its bytes arrive, and within its limits."""

import asyncio

import pytest

from tegata.server.forms import read_form
from tegata.server.problems import Problem
from tegata.server.shapes import Upload

END = b"--x--\r\n"


def part(options, content=b""):
    return b"--x\r\ncontent-DISPOSITION: form-data; %s\r\nOther: name=y\r\n\r\n%s\r\n" % (
        options.encode(),
        content,
    )


def read(body, step=2**20):
    async def chunks():
        for start in range(0, len(body), step):
            yield body[start : start + step]

    return asyncio.run(read_form("Multipart/Form-Data; boundary=x", chunks(), max_files=2))


@pytest.mark.parametrize("step", [1, 7, 2**20])
def test_fields_and_files_keep_their_bytes_and_their_order(step):
    photo = bytes(range(256)) + b"\r\n--y\r\n-"
    body = part('name="person"', "花子".encode()) + part('name="old"', b"Zo\xeb")
    body += part('name="photo"; filename="手.png"', photo) + part('name="photo"; filename=""')
    photos = [Upload("手.png", photo), Upload("", b"")]
    assert read(body + END, step) == {"person": ["花子"], "old": ["Zoë"], "photo": photos}


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (part("name=a; filename=b") * 3 + END, "more than 2 files"),
        (part("name=a") * 17 + END, "more than 16 fields"),
        (part("name=a", bytes(64 * 1024 + 1)) + END, "over 64 KB"),
        (part("name=a") + part("filename=b") + END, "no name"),
        (part("name=a") + b"--x\r\n\r\ntext\r\n" + END, "no name"),
        (part("name=a", b"text"), "ends before"),
        (b"--x\r\n(): \r\n", "not multipart"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_form_is_refused_with_its_reason(body, complaint):
    with pytest.raises(Problem) as refused:
        read(body)
    assert (refused.value.code, complaint in refused.value.message) == ("bad_request", True)
