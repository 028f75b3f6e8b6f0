import base64
import logging
import mimetypes
import sqlite3
from contextlib import closing
from dataclasses import asdict
from urllib.parse import quote

import numpy as np
import pytest

from tegata import etc
from tegata.demo.faces import draw_face, draw_face_region
from tegata.demo.hands import draw_hand
from tegata.images import encode_image, read_photo, write_image


def refusal(response):
    """Check the one shape of errors, and return status and code."""
    (error,) = response.json().values()
    assert response.json() == {"error": {"code": error["code"], "message": error["message"]}}
    assert "--" not in error["message"]
    assert ".db" not in error["message"]
    return response.status_code, error["code"]


def test_an_admin_gets_the_librarys_answers(site, palm_file):
    admin, gallery, probe = site.admin, site.gallery, palm_file(3, 2)
    enrolled = admin.submit("enroll", palm_file(3), palm_file(3, 1), person="carol")
    assert enrolled.json() == {"person": "carol", "samples": 2, "added": 2}
    verified = admin.submit("verify", probe, person="carol", fmr=1e-3).json()
    assert verified == gallery.verify("carol", probe, fmr=1e-3).summary() | {"match": True}
    found = gallery.identify(probe).summary() | {"photo": "x.png", "person": "carol", "others": []}
    assert admin.submit("identify", probe).json() == [found]
    assert admin.get("/v1/people").json() == [asdict(member) for member in gallery.people()]
    assert admin.delete("/v1/people/carol").json() == {"person": "carol", "samples": 2}
    assert refusal(admin.submit("verify", probe, person="carol")) == (404, "unknown_person")
    assert refusal(admin.delete("/v1/people/carol")) == (404, "unknown_person")


def test_a_terminal_gets_the_decision_alone(site, palm_file):
    terminal = site.terminal
    assert terminal.get("/v1/session").json() == {
        "role": "terminal",
        "modality": "palm",
        "label": "",
        "live": False,
    }
    assert terminal.submit("verify", palm_file(1, 1), person="alice").json() == {"match": True}
    assert terminal.submit("identify", palm_file(1, 1)).json() == [{"photo": "x.png", "person": "alice"}]
    assert terminal.submit("identify", palm_file(9)).json() == [{"photo": "x.png", "person": None}]
    assert refusal(terminal.submit("verify", palm_file(1), person="alice", fmr=0.1)) == (403, "forbidden")
    assert refusal(terminal.submit("identify", palm_file(1), fmr=1e-4)) == (403, "forbidden")


def test_an_unknown_person_is_matched_like_a_wrong_one_and_never_accepted(site, palm_file, monkeypatch):
    site.gallery.remove("bob")
    verify, matched = site.gallery.weigh_claim, []
    monkeypatch.setattr(site.gallery, "weigh_claim", lambda *a, **k: matched.append(a[0]) or verify(*a, **k))
    wrong = site.terminal.submit("verify", palm_file(2), person="alice")
    unknown = site.terminal.submit("verify", palm_file(1), person="nobody")
    assert matched == ["alice", "alice"]
    assert (wrong.status_code, wrong.content) == (unknown.status_code, unknown.content)
    site.gallery.remove("alice")
    assert site.terminal.submit("verify", palm_file(1), person="alice").json() == {"match": False}


def test_every_route_wants_a_token_and_its_role(site):
    paths = site.nobody.get("/openapi.json").json()["paths"]
    routes = [(method, path) for path in paths for method in paths[path] if path.startswith("/v1")]
    assert len(routes) == 11
    assert {path for path in paths if not path.startswith("/v1")} == {"/healthz", "/metrics"}
    for method, path in routes:
        assert paths[path][method]["security"]
        url = path.format(person="alice") + "?person=alice"
        for header in (None, b"Bearer", b"Bearer \xff", f"Bearer {site.admin.token}x", site.admin.token):
            response = site.nobody.request(method, url, headers={"Authorization": header} if header else {})
            assert refusal(response) == (401, "unauthorized")
            assert response.headers["WWW-Authenticate"] == "Bearer"
        allowed = path in ("/v1/session", "/v1/verify", "/v1/identify")
        assert (site.terminal.request(method, url).status_code != 403) == allowed
    assert len(site.gallery.people()) == 2


def test_regions_and_advice_come_from_the_photo_just_sent(start):
    site, hand = start(settings={"modality": "palm"}), encode_image(draw_hand(1))
    (url,) = site.admin.submit("enroll", hand, person="alice", region=True).json()["regions"]
    region = read_photo(base64.b64decode(url.removeprefix("data:image/png;base64,")))
    assert np.array_equal(region.pixels, site.gallery.examine(hand).region.pixels)
    assert site.terminal.submit("verify", hand, person="x", region=True).json()["region"] == url
    assert site.terminal.submit("identify", hand, region=True).json()[0]["region"] == url
    refused = site.admin.submit("enroll", hand, encode_image(draw_hand(2)[:270]), person="bob")
    assert refusal(refused) == (422, "unusable_photo")
    assert "Photo 2: " in refused.text
    assert "cut off" in refused.text
    assert refusal(site.terminal.submit("identify", encode_image(draw_face(1)))) == (422, "unusable_photo")


def test_a_duplicate_needs_force(site, palm_file):
    refused = site.admin.submit("enroll", palm_file(1, 1), person="alias")
    assert refusal(refused) == (409, "duplicate")
    assert "force=true" in refused.text
    assert site.admin.submit("enroll", palm_file(1, 1), person="alias", force=True).json()["added"] == 1


def test_any_name_can_be_removed_and_takes_nobody_else_along(site, palm_file):
    in_paths = ["a/b", "/", "alice/", "../bob", "%", "%2F", "carol\n", "a\nb", "?#+ ", "\0", "😀" * 1000]
    for name in [*in_paths, ".", ".."]:
        site.gallery.enroll(name, palm_file(3), force=True)
    for name in in_paths:
        assert site.admin.delete(f"/v1/people/{quote(name, safe='')}").json()["person"] == name
    for name in (".", ".."):
        assert site.admin.delete("/v1/people", params={"person": name}).json()["person"] == name
    assert [member.person for member in site.gallery.people()] == ["alice", "bob"]


def test_an_admin_shows_renames_and_removes_samples(site, palm_file):
    admin = site.admin
    assert refusal(admin.submit("enroll", palm_file(3), person="Alice")) == (409, "mismatch")
    admin.submit("enroll", palm_file(1, 1), person="Alice")
    first, second = admin.get("/v1/people/ALICE").json()["samples"]
    assert first == site.gallery.show("alice").summary()["samples"][0] | {"photo_size": [160, 160]}
    assert (
        admin.get("/v1/person?person=alice&crops=true")
        .json()["samples"][1]["crop"]
        .startswith("data:image/png")
    )

    def rename(name):
        return admin.post("/v1/rename", files={"person": (None, "alice"), "name": (None, name)})

    assert refusal(rename("bob")) == (422, "invalid_request")
    assert rename("ann").json() == {"person": "ann", "samples": 2}
    for query in ("sample=", "sample=0", f"samples={second['id']}"):
        assert refusal(admin.delete(f"/v1/people/ann?{query}")) == (422, "invalid_request")
    assert admin.delete(f"/v1/people/ann?sample={second['id']}").json() == {"person": "ann", "samples": 1}
    assert [each.id for each in site.gallery.show("ann").samples] == [first["id"]]


def test_scripts_are_served_as_such_whatever_the_system_says(start):
    mimetypes.add_type("text/plain", ".js")
    assert start().nobody.get("/page/main.js").headers["content-type"].startswith("text/javascript")


def test_bad_requests_get_the_one_shape(site, palm_file):
    admin, photo = site.admin, palm_file(1)
    invalid = [
        admin.submit("verify", photo),
        admin.submit("verify", photo, photo, person="alice"),
        admin.submit("verify", photo, person=["alice", "bob"]),
        admin.submit("verify", photo, person="alice", threshold=0),
        *(admin.submit("verify", photo, person=name) for name in ("", "x" * 1001)),
        *(admin.submit("identify", photo, fmr=fmr) for fmr in ("null", "nan", "inf", 0, 1, "")),
        admin.post("/v1/identify", files={"photo": (None, "a/path.png")}),
        admin.post("/v1/verify", files={"photo": photo, "person": b"alice"}),
        admin.delete("/v1/people"),
        admin.delete("/v1/people?person="),
        admin.delete("/v1/people?person=alice&person=bob"),
    ]
    assert {refusal(response) for response in invalid} == {(422, "invalid_request")}
    for kind in ("application/json", "multipart/form-data", "multipart/form-data; boundary=x"):
        response = admin.post("/v1/verify", content=b"{}", headers={"Content-Type": kind})
        assert refusal(response) == (400, "bad_request")
    for content in (b"", b"text", photo[:200]):
        assert refusal(admin.submit("identify", content)) == (422, "unusable_photo")
    assert refusal(admin.submit("identify", photo, fmr=5e-324)) == (409, "cannot_decide")
    for path in ("/docs", "/redoc", "/v1/nothing", "/page/%2e%2e/app.py", "/page/%00"):
        assert refusal(admin.get(path)) == (404, "not_found")
    assert refusal(admin.put("/v1/verify")) == (405, "method_not_allowed")
    assert {"GET", "DELETE"} <= set(admin.put("/v1/people").headers["Allow"].split(", "))


def test_a_form_that_is_cut_short_enrols_nothing(site, palm_file):
    photos = [("photo", palm_file(3, shot)) for shot in range(2)]
    whole = site.admin.build_request("POST", "/v1/enroll", data={"person": "carol"}, files=photos)
    headers = {"Content-Type": whole.headers["Content-Type"]}
    cut = site.admin.post("/v1/enroll", content=whole.read()[:-500], headers=headers)
    assert refusal(cut) == (400, "bad_request")
    assert len(site.gallery.people()) == 2


def test_the_document_offers_no_null_in_a_form(site):
    """Schemathesis sent the text "null" for it."""
    paths = site.nobody.get("/openapi.json").json()["paths"]
    assert '"null"' not in str(paths["/v1/verify"]["post"]["requestBody"]).replace("'", '"')


def test_the_page_loads_nothing_from_outside(site):
    page = site.nobody.get("/")
    assert page.headers["Content-Type"].startswith("text/html")
    assert page.headers["Content-Security-Policy"].startswith("default-src 'self';")
    assert "unsafe" not in page.headers["Content-Security-Policy"]


def test_a_failure_logs_where_and_not_who(site, palm_file, monkeypatch, caplog):
    caplog.set_level(logging.WARNING)
    monkeypatch.setattr(site.gallery, "weigh_claim", lambda person, *_, **__: {}[person])
    assert refusal(site.admin.submit("verify", palm_file(1), person="alice")) == (500, "internal")
    assert "KeyError" in caplog.text
    assert "alice" not in caplog.text


def test_health_follows_the_store(site, tmp_path):
    assert site.nobody.get("/healthz").json() == {"status": "ok"}
    away = (tmp_path / "staff.db").rename(tmp_path / "away.db")
    for response in (site.nobody.get("/healthz"), site.admin.get("/v1/people")):
        assert refusal(response) == (503, "store_unavailable")
        assert response.headers["Retry-After"] == "1"
    away.rename(tmp_path / "staff.db")
    assert site.nobody.get("/healthz").is_success
    with closing(sqlite3.connect(tmp_path / "staff.db")) as host, host:
        host.execute("UPDATE tegata_head SET body = zeroblob(5000)")
    assert refusal(site.nobody.get("/healthz")) == (500, "gallery_unusable")


@pytest.mark.parametrize("fmr", [1e-4, 0.1])
def test_a_provider_matches_scrambled_faces(start, tmp_path, fmr):
    site = start(settings={"modality": "face", "matcher": "eigenface"}, fmr=fmr)
    key = etc.keygen(tmp_path / "owner.key")

    def scrambled(person, shot):
        write_image(plain := tmp_path / "plain.png", draw_face_region(person, shot))
        etc.encrypt(plain, out := tmp_path / f"{person}-{shot}.png", key=key, for_matching=True, cropped=True)
        return out.read_bytes()

    for person in range(8):
        photos = [scrambled(person, shot) for shot in range(4)]
        assert site.admin.submit("enroll", *photos, person=f"p{person}", region=True).is_success
    probe = scrambled(0, 5)
    answers = [site.terminal.submit("verify", probe, person=name) for name in ("p0", "p1", "nobody")]
    if fmr == 0.1:
        assert [answer.json()["match"] for answer in answers] == [True, False, False]
    else:
        assert len({answer.content for answer in answers}) == 1
        assert "8" not in answers[0].text
        told = [site.admin.submit("verify", probe, person="p0") for _ in range(7)]
        assert {refusal(answer) for answer in told} == {(409, "cannot_decide")}
        assert "With 8 people" in told[0].text
    plain = site.terminal.submit("identify", (tmp_path / "plain.png").read_bytes())
    assert refusal(plain) == (422, "invalid_request")
    assert "The gallery is scrambled" in plain.text
