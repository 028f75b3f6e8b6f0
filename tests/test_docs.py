"""The manual: its fenced examples run as written, on synthetic photos, and its links lead somewhere.

An example that cannot run here, such as an install, is indented instead of fenced.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt

from tegata.cli import run
from tegata.demo.faces import draw_face
from tegata.demo.hands import draw_hand
from tegata.images import write_image

ROOT = Path(__file__).parents[1]
PAGES = [
    path.relative_to(ROOT).as_posix()
    for path in (*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md")))
]
WITH_EXAMPLES = [
    "README.md",
    "docs/guide.md",
    "docs/reference.md",
    "docs/gallery.md",
    "docs/evaluation.md",
    "docs/library.md",
]
ALICE = ("a", "b", "right-1", "right-2", "probe", "probe-1", "probe-2")


def parse(path):
    return MarkdownIt().enable("table").parse(path.read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    """A folder with every photo that the examples name."""
    folder = tmp_path_factory.mktemp("photos")
    for shot, name in enumerate(ALICE):
        write_image(folder / f"{name}.jpg", draw_hand(0, shot))
    write_image(folder / "left-1.jpg", draw_hand(1, left=True))
    for person, name in enumerate(("bob", "carol", "dave"), start=2):
        for shot in range(3):
            write_image(folder / "palms" / name / f"{shot}.jpg", draw_hand(person, shot))
            write_image(folder / "faces" / name / f"{shot}.jpg", draw_face(person, shot))
    shutil.copytree(folder / "palms", folder / "staff")
    for person, shot in product(range(10, 19), range(3)):
        write_image(folder / "camera" / str(person) / f"{shot}.jpg", draw_hand(person, shot))
    return folder


@pytest.fixture
def new_user(photos, tmp_path, monkeypatch):
    """Be in a folder of photos, with no gallery and no keys."""
    monkeypatch.chdir(shutil.copytree(photos, tmp_path / "work"))
    for variable in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    for variable in ("TEGATA_GALLERY", "TEGATA_KEY_FILE"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


def run_line(line):
    """Return a command's exit status. Tegata's own run in this process, unless they need a shell."""
    words = shlex.split(line, comments=True)
    if words[:1] == ["tegata"] and not re.search(r"[*$|<>&;]", "".join(words)):
        return run(words[1:])
    return subprocess.run(line, shell=True, check=False).returncode


@pytest.mark.usefixtures("new_user")
@pytest.mark.parametrize("page", WITH_EXAMPLES)
def test_the_examples_run_in_order(page):
    blocks = [token for token in parse(ROOT / page) if token.info in ("sh", "python")]
    assert blocks
    names = {}
    for block in blocks:
        if block.info == "python":
            exec(compile("\n" * (block.map[0] + 1) + block.content, ROOT / page, "exec"), names)
        else:
            for line in filter(None, block.content.replace("\\\n", "").splitlines()):
                assert run_line(line) == 0, line


def anchors(path):
    """Return the anchors that GitHub gives to a page's headings."""
    tokens = parse(path)
    headings = (tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_and_pictures_lead_somewhere(page):
    path = ROOT / page
    spans = (span for token in parse(path) for span in token.children or ())
    for link in filter(None, (span.attrs.get("href") or span.attrs.get("src") for span in spans)):
        address = urlsplit(link)
        if not address.scheme:
            target = path.parent / address.path if address.path else path
            assert target.exists(), link
            assert not address.fragment or address.fragment in anchors(target), link


def names_shown():
    """Return each dotted name of the manual, with the members that the reference lists beside it."""
    text = "".join((ROOT / page).read_text(encoding="utf-8") for page in PAGES)
    names = set(re.findall(r"(?<![\w/.@-])tegata(?:\.[A-Za-z_]\w*)+(?![\w./])", text)) - {
        "tegata.example.org",
        "tegata.matchers",  # a group of entry points
    }
    for module, members in re.findall(r"^from (tegata[\w.]*) import (.+)", text, re.MULTILINE):
        names |= {f"{module}.{member}" for member in members.split(", ")}
    for owner, members in re.findall(r"^\| `(tegata\.\w+)[^|]*\| ((?:`\w+`(?:, )?)+) \|", text, re.MULTILINE):
        names |= {f"{owner}.{member}" for member in re.findall(r"\w+", members)}
    return sorted(names)


def test_every_name_that_the_manual_shows_resolves_after_a_bare_import():
    """In a new process, and with each module's attribute forgotten again, since an import sets it."""
    names = names_shown()
    assert {"tegata.metrics", "tegata.etc.keygen", "tegata.matching.fusion.fit_fusion"} <= set(names)
    script = """
import sys, tegata
for name in sys.argv[1:]:
    eval(name)
    for package in (tegata, tegata.matching):
        for child in [key for key in vars(package) if f"{package.__name__}.{key}" in sys.modules]:
            delattr(package, child)
"""
    ran = subprocess.run([sys.executable, "-c", script, *names], capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stderr
