import base64
import shutil
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from statistics import NormalDist

import matplotlib
import numpy as np
import pytest
from hypothesis import given, seed
from hypothesis import strategies as st
from matplotlib.figure import Figure
from playwright.sync_api import sync_playwright

from tegata._support.text import percent, signed_percent
from tegata.demo.hands import draw_hand
from tegata.errors import TegataError
from tegata.evaluation import evaluate
from tegata.evaluation.report import write_report
from tegata.evaluation.report.det import ProbitScale, draw_det
from tegata.evaluation.report.page import ListLengths
from tegata.evaluation.report.photos import group_by_reason
from tegata.evaluation.sources import Sources
from tegata.images import read_photo, write_image
from tegata.images.folders import Failure
from tegata.regions.extraction import extract_region


class Page(HTMLParser):
    """A report as a browser would take it: its elements, and the text of each section."""

    def __init__(self, path):
        super().__init__()
        self.source = path.read_text(encoding="utf-8")
        self.elements, self.sections, self._section = [], {"head": ""}, "head"
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))
        if tag == "section":
            self._section = dict(attributes)["id"]
            self.sections[self._section] = ""

    def handle_data(self, data):
        self.sections[self._section] += data

    def __getitem__(self, section):
        return " ".join(self.sections[section].split())

    def find(self, tag):
        return [attributes for name, attributes in self.elements if name == tag]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private-home") / "palms"
    for person in range(3):
        for shot in range(3):
            region = extract_region(draw_hand(person, shot)).pixels
            write_image(folder / f"p{person}" / f"{person}{shot}.png", region)
    return folder


@pytest.fixture(scope="module")
def result(clean):
    """Of the same photos with one misfiled, one copied and one broken."""
    folder = clean.with_name("untidy")
    for photo in clean.glob("*/*"):
        write_image(folder / photo.relative_to(clean), read_photo(photo).pixels)
    (folder / "p0/00.png").rename(folder / "p1/00.png")
    (folder / "p2/copy.png").write_bytes((folder / "p2/20.png").read_bytes())
    (folder / "p2/broken.png").touch()
    return evaluate(folder, cropped=True, scores=["agreement", "count", "concentration"], fmr=0.1)


@pytest.fixture
def render(tmp_path):
    def render(evaluation, **options):
        write_report(tmp_path / "report.html", evaluation, **options)
        return Page(tmp_path / "report.html")

    return render


@pytest.fixture(scope="module")
def page(result, tmp_path_factory):
    path = tmp_path_factory.mktemp("out") / "report.html"
    write_report(path, result)
    return Page(path)


def test_the_figures_stand_with_their_intervals(result, page):
    assert f"{result.genuine} genuine pairs" in page["summary"]
    for name, rates in result.scores.items():
        low, high = map(percent, rates.intervals.eer)
        assert f"{name} {percent(rates.eer)} {low} to {high}" in page["rates"]
    assert "not measurable" in page["rates"]
    assert len(page.find("svg")) == 2 * 3


def test_the_photos_that_deserve_a_look_are_named(page):
    assert "1 likely label error and 1 group of duplicates" in page["summary"]
    assert "p1/00.png" in page["label-errors"]
    assert "p2/20.png p2/copy.png" in page["duplicates"]
    assert "p1/00.png" in page["worst-pairs"]
    assert "1 photo: the file is empty. Copy or save the photo again. p2/broken.png" in page["refused"]


def test_the_page_loads_nothing_and_gives_away_no_pixels_or_home(page):
    assert not {tag for tag, _ in page.elements} & {"script", "link", "img", "image", "iframe"}
    assert "private-home" not in page.source
    assert "://" not in page.source
    ids = [attributes["id"] for _, attributes in page.elements if "id" in attributes]
    assert len(ids) == len(set(ids))
    links = {value for _, each in page.elements for name, value in each.items() if name.endswith("href")}
    assert links <= {f"#{each}" for each in ids}


def test_thumbnails_come_on_request_and_show_the_photo_named(result, render):
    page = render(result, thumbnails=True)
    shown = read_photo(base64.b64decode(page.find("img")[0]["src"].partition(",")[2])).pixels
    misfiled = read_photo(result.details.label_errors[0].photo, max_side=len(shown)).pixels
    assert np.abs(shown - misfiled.astype(int)).mean() < 3
    assert "p2/broken.png" in page["refused"]
    assert "no part of any photo" not in page.source


def test_names_stay_text(result, render):
    names = {
        "<script>alert(1)</script>.png": "<script>alert(1)</script>.png",
        "{{ 6 * 7 }} &amp; 手形 كف.png": "{{ 6 * 7 }} &amp; 手形 كف.png",
        "a\u202egnp.\n": r"a\u202egnp.\n",
        "caf\udce9.png": r"caf\udce9.png",
    }
    failed = tuple(Failure(str(Path(result.settings.folder, name)), f"bad {name}") for name in names)
    page = render(replace(result, failed=failed, settings=replace(result.settings, identity="(?P<b>\udcff)")))
    for shown in names.values():
        assert f"bad {shown} {shown}" in page["refused"]
    assert r"(?P<b>\udcff)" in page["protocol"]
    assert not page.find("script")


def test_the_failure_to_acquire_and_its_caption_leave_out_unlabelled_photos(clean, tmp_path, render):
    folder = shutil.copytree(clean, tmp_path / "palms")
    (folder / "p0/broken.png").touch()
    shutil.copy(folder / "p0/00.png", folder / "loose.png")
    page = render(evaluate(folder, cropped=True))
    assert "10%failure to acquire1 of 10 labelled photos refused" in page["summary"]
    assert "2 of 11 photos could not be used" in page["refused"]


def test_long_lists_are_cut_and_say_so(result, render):
    failed = tuple(Failure(f"{result.settings.folder}/{index}.png", "dark") for index in range(5000))
    page = render(replace(result, failed=failed))
    assert page["refused"].count(".png") == ListLengths.failed
    assert f"Not shown: {5000 - ListLengths.failed:,} more photos." in page["refused"]


def test_an_enrolment_without_errors_has_ranks_and_no_false_promise(clean, render):
    page = render(evaluate(clean, cropped=True, enroll=2, seed=7))
    assert "not that there are none" in page["summary"]
    assert "2 random photos enrolled (seed 7)" in page["protocol"]
    assert "100%found at rank 1" in page["summary"]
    assert "Identification among 3 identities" in page["rates"]
    assert "identity p" in page["worst-pairs"]
    assert "fusion" not in page.sections
    assert "agreement: 100% at rank 1" in page["cmc"]
    assert "Strangers who find someone (FPIR)" in page["open-set"]


def test_each_difference_stands_with_its_interval(result, page):
    for name, differences in result.differences.items():
        value, low, high = map(signed_percent, (differences.eer.value, *differences.eer.interval))
        assert f"{name} {value} {low} to {high}" in page["rates"]


def test_a_list_of_pairs_has_its_accuracy_and_claims_nothing_of_labels(clean, tmp_path, render):
    rows = (f"p{a}/{a}0.png,p{b}/{b}1.png,{a == b}\n" for a in range(3) for b in range(3))
    (tmp_path / "mine.csv").write_text("".join(rows))
    page = render(evaluate(clean, cropped=True, pairs=tmp_path / "mine.csv"))
    assert "100.00%accuracy" in page["summary"]
    assert "Those listed in mine.csv" in page["protocol"]
    assert "Not looked for" in page["label-errors"]


def test_photos_from_memory_are_named_by_their_place_and_shown(clean, render):
    paths = sorted(clean.glob("*/*"))
    page = render(
        evaluate([each.read_bytes() for each in paths], list("aaabbbccc"), cropped=True), thumbnails=True
    )
    assert "photos[8]label c" in page["worst-pairs"]
    assert len(page.find("img")) == 2 * (9 + 10)


def test_probes_with_an_enrolment_are_described(clean, tmp_path, render):
    probes = shutil.copytree(clean, tmp_path / "<later>")
    page = render(evaluate(clean, probes=probes, enroll=1, cropped=True))
    assert "1 random photo enrolled (seed 0). Each probe in <later> against each identity" in page["protocol"]


LOOK = """() => {
    const shown = kind => [...document.querySelectorAll(kind)].filter(each => each.checkVisibility());
    const texts = shown("svg").flatMap(svg => [...svg.querySelectorAll("text")]);
    const size = text => parseFloat(getComputedStyle(text).fontSize) * text.ownerSVGElement.getScreenCTM().a;
    const room = photo => photo.clientWidth - (photo.querySelector("img")?.clientWidth ?? 0);
    return {
        overflow: document.documentElement.scrollWidth - innerWidth,
        text: Math.min(...texts.map(size)),
        name: Math.min(...shown(".photo").map(room)),
        inks: [...new Set(texts.map(each => getComputedStyle(each).fill))],
        ink: getComputedStyle(document.body).color,
    };
}"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="no Chromium")
def test_the_page_fits_a_phone_and_its_plots_follow_the_theme(result, tmp_path):
    long = Failure(str(Path(result.settings.folder, "Wolfeschlegelsteinhausen" * 5, "1.png")), "dark")
    write_report(tmp_path / "report.html", replace(result, failed=(long,)), thumbnails=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab, inks = browser.new_page(), []
        tab.goto((tmp_path / "report.html").as_uri())
        for width, media, scheme in (
            (390, "screen", "light"),
            (660, "screen", "dark"),
            (900, "print", "dark"),
        ):
            tab.set_viewport_size({"width": width, "height": 800})
            tab.emulate_media(media=media, color_scheme=scheme)
            look = tab.evaluate(LOOK)
            assert (look["overflow"], look["inks"]) == (0, [look["ink"]])
            assert look["text"] >= 10
            assert look["name"] >= 120
            inks.append(look["ink"])
    assert inks[0] == inks[2] != inks[1]


def test_the_users_matplotlib_settings_change_nothing(result, page, render):
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "black"}):
        assert render(result).source == page.source


def test_a_report_that_cannot_be_written_leaves_nothing(result, tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(TegataError, match="this is a folder"):
        write_report(tmp_path / "taken", result)
    assert list(tmp_path.iterdir()) == [tmp_path / "taken"]


@pytest.mark.parametrize(("folder", "probes"), [(".", "../b"), ("../a", "."), ("/x/a", "/x/b"), ("a/", "b/")])
def test_photos_are_named_within_their_own_folder(folder, probes):
    paths = Path(folder, "p/1.png"), Path(probes, "p/1.png"), Path("/home/secret/q/2.png")
    sources = Sources(folder, probes, frozenset(paths[1:2]))
    assert [(sources.name(path), sources.is_probe(path)) for path in paths] == [
        ("p/1.png", False),
        ("p/1.png", True),
        ("q/2.png", False),
    ]


def test_reasons_that_differ_in_numbers_are_one_group():
    failed = [Failure("a", "under 32 pixels"), Failure("b", "12 bytes short"), Failure("c", "7 bytes short")]
    assert group_by_reason(failed) == [("… bytes short", ["b", "c"]), ("under 32 pixels", ["a"])]


@seed(6)
@given(st.integers(1, 10**11))
def test_the_probit_scale_is_true_and_keeps_0_apart_from_one_error(pairs):
    scale = ProbitScale(pairs, 0.5)
    places = scale([0, 0.5 / pairs, 1 / pairs, 1])
    assert np.isfinite(places).all()
    assert scale.limits[0] < places[0] <= places[1] <= places[2]
    assert places[0] < places[2]
    for tick in scale.ticks()[1:]:
        assert scale(tick) == pytest.approx(NormalDist().inv_cdf(tick))


def test_the_det_curve_has_fmr_across_and_fnmr_up(result):
    axes = Figure().subplots()
    draw_det(axes, result)
    curve = next(line for line in axes.lines if line.get_label().startswith("count"))
    plots = result.details.plots["count"]
    for rates, places in zip((plots.fmr, plots.fnmr), curve.get_data(), strict=True):
        inner = (rates > 0) & (rates < 1)
        assert inner.any()
        assert places[inner] == pytest.approx([NormalDist().inv_cdf(rate) for rate in rates[inner]])
