"""The routes of the API, and who may call them."""

import json
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from pydantic import BaseModel
from starlette.convertors import PathConvertor, register_url_convertor

from tegata.access import Caller
from tegata.gallery import Event, Member, Probe
from tegata.gallery.events import csv_lines
from tegata.gallery.shown import Answer
from tegata.server import shapes
from tegata.server.desk import Desk
from tegata.server.problems import STATUSES, Problem
from tegata.server.uploads import data_url


class _AnyText(PathConvertor):
    regex = "(?s:.+)"  # A plain dot stops at a line break, and would take "alice\n" for "alice".


register_url_convertor("text", _AnyText())


async def _desk(request: Request) -> Desk:
    return request.app.state.desk


AtDesk = Annotated[Desk, Depends(_desk)]
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


async def _recognise(request: Request, bearer: Bearer) -> None:
    desk = await _desk(request)
    if bearer and (caller := await desk.ask(lambda: desk.access.recognise(bearer.credentials), at_once=True)):
        request.state.caller = caller
        return
    message = "The token is missing, wrong or revoked. Send one as Authorization: Bearer TOKEN."
    raise Problem("unauthorized", message, {"WWW-Authenticate": "Bearer"})


async def _caller(request: Request) -> Caller:
    return request.state.caller


Known = Annotated[Caller, Depends(_caller)]


async def _admin(caller: Known) -> None:
    if not caller.is_admin:
        raise Problem("forbidden", "A terminal may only verify and identify. Use an admin's token.")


def _failures(*codes: str) -> dict[int | str, dict[str, Any]]:
    """Describe the errors of a route, beside those that any may have."""
    codes += ("internal", "gallery_unusable", "busy", "store_unavailable")
    return {
        status: {
            "model": shapes.ErrorAnswer,
            "description": ", ".join(c for c in codes if STATUSES[c] == status),
        }
        for status in sorted({STATUSES[code] for code in codes})
    }


def _posting(shape: type[BaseModel], *codes: str) -> dict[str, Any]:
    """Describe a route that reads its own form: FastAPI would do so before the token is checked."""
    body = {"required": True, "content": {"multipart/form-data": {"schema": shape.model_json_schema()}}}
    codes += ("forbidden", "bad_request", "timeout", "too_large", "invalid_request", "unusable_photo")
    return {
        "openapi_extra": {"requestBody": body},
        "responses": _failures(*codes),
        "response_model_exclude_unset": True,
    }


_ADMIN = [Depends(_admin)]
_BY_NAME = _failures("forbidden", "unknown_person", "not_found", "invalid_request")
_SHOWING: dict[str, Any] = {
    "dependencies": _ADMIN,
    "responses": _BY_NAME,
    "response_model_exclude_unset": True,
}

health = APIRouter(responses=_failures())
v1 = APIRouter(prefix="/v1", dependencies=[Depends(_recognise)], responses=_failures("unauthorized"))


@health.get("/healthz")
async def healthz(desk: AtDesk) -> shapes.Health:
    """Tell whether the store answers, the key opens it, and writers get their turn."""
    await desk.ask(desk.access.check, at_once=True)
    return shapes.Health(status="ok")


@health.get("/metrics", response_class=Response)
async def metrics(desk: AtDesk) -> Response:
    """Give this replica's counts to Prometheus."""
    return Response(await desk.ask(desk.metrics.render), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@v1.post("/verify", **_posting(shapes.VerifyForm, "unknown_person", "cannot_decide", "too_many_attempts"))
async def verify(request: Request, desk: AtDesk, caller: Known) -> shapes.Verified:
    """Tell whether a photo shows a person. To a terminal, an unknown person is no match."""
    async with desk.reception.form(request, shapes.VerifyForm) as form:
        fmr = _choose_fmr(desk, caller, form)
        weigh = partial(desk.access.weigh_claim, caller, form.person, fmr=fmr)
        probe, decision = await _decide(desk, caller, form, weigh)
        told = caller.view(decision)
        return shapes.Verified(**told, **await _region(desk, form, probe))


@v1.post("/identify", **_posting(shapes.IdentifyForm, "cannot_decide", "too_many_attempts"))
async def identify(request: Request, desk: AtDesk, caller: Known) -> list[shapes.Identified]:
    """Tell whom a photo shows, if anybody, in a list of one."""
    async with desk.reception.form(request, shapes.IdentifyForm) as form:
        fmr = _choose_fmr(desk, caller, form)
        probe, found = await _decide(desk, caller, form, partial(desk.access.weigh_search, caller, fmr=fmr))
        told = caller.view(found)
        return [shapes.Identified(photo=form.photo.filename, **told, **await _region(desk, form, probe))]


@v1.post("/enroll", dependencies=_ADMIN, **_posting(shapes.EnrolForm, "duplicate", "mismatch"))
async def enroll(request: Request, desk: AtDesk, caller: Known) -> shapes.Enrolled:
    """Add photos to a person, new or known: all of them or none."""

    def job(form: shapes.EnrolForm) -> shapes.Enrolled:
        names = [f"photo {n + 1}" for n in range(len(form.photo))] if len(form.photo) > 1 else ["photo"]
        photos = list(map(desk.reception.decode, form.photo, names))
        answer = shapes.Enrolled(
            **desk.access.enroll(caller, form.person, photos, force=form.force).summary()
        )
        if form.region:
            answer.regions = [
                data_url(desk.gallery.pipeline().examine(photo).region.pixels) for photo in photos
            ]
        return answer

    async with desk.reception.form(request, shapes.EnrolForm) as form:
        return await desk.work(lambda: job(form))


@v1.get("/session")
async def session(caller: Known) -> shapes.Session:
    """Tell what the token may do, and what the photos must show."""
    grant, pipeline = caller.grant, caller.pipeline
    live = not (pipeline.cropped or pipeline.scrambling)
    return shapes.Session(role=grant.role, modality=pipeline.modality, label=grant.label, live=live)


@v1.get(
    "/events",
    dependencies=_ADMIN,
    responses=_failures("forbidden", "invalid_request"),
    response_model=list[Event],
)
async def events(
    desk: AtDesk,
    since: Annotated[str | None, Query(description="In ISO 8601.")] = None,
    person: shapes.Name | None = None,
    limit: Annotated[int | None, Query(ge=1, description="Only the newest so many.")] = None,
    csv: bool = False,
) -> Response:
    """List the decisions, enrolments and removals, oldest first."""

    def job() -> Response:
        found = desk.gallery.events(since=since, person=person, limit=limit)
        if not csv:
            return Response(json.dumps(found, default=vars), media_type="application/json")
        return Response("".join(f"{line}\n" for line in csv_lines(found)), media_type="text/csv")

    with desk.reception.place():
        return await desk.work(job)


@v1.get("/people", dependencies=_ADMIN, responses=_failures("forbidden"))
async def people(desk: AtDesk) -> list[Member]:
    """List who is enrolled, by name."""
    with desk.reception.place():
        return await desk.work(desk.gallery.people)


@v1.get("/person", name="show_by_query", **_SHOWING)
@v1.get("/people/{person:text}", **_SHOWING)
async def show(desk: AtDesk, person: shapes.Name, crops: bool = False) -> shapes.Dossier:
    """Give all that is held on a person, with `crops` their pictures too."""

    def job() -> shapes.Dossier:
        held = desk.gallery.show(person)
        answer = shapes.Dossier(**held.summary())
        for shown, sample in zip(answer.samples, held.samples if crops else (), strict=False):
            shown.crop = data_url(sample.crop)
        return answer

    with desk.reception.place():
        return await desk.work(job)


@v1.post("/rename", dependencies=_ADMIN, **_posting(shapes.RenameForm, "unknown_person"))
async def rename(request: Request, desk: AtDesk, caller: Known) -> Member:
    """Give a person a name that nobody else has."""
    async with desk.reception.form(request, shapes.RenameForm) as form:
        return await desk.work(lambda: desk.access.rename(caller, form.person, form.name))


@v1.delete("/people", dependencies=_ADMIN, responses=_BY_NAME, name="remove_by_query")
@v1.delete("/people/{person:text}", dependencies=_ADMIN, responses=_BY_NAME)
async def remove(
    request: Request, desk: AtDesk, caller: Known, person: shapes.Name, sample: str | None = None
) -> Member:
    """Erase a person, or one sample. The query form is for "." and "..", which clients drop from a path."""
    # A misspelt "sample" must not erase the whole person.
    if any(
        name not in ("person", "sample") or len(request.query_params.getlist(name)) > 1
        for name in request.query_params
    ):
        raise Problem(
            "invalid_request", "A parameter is unknown or repeated. Remove one person or sample at a time."
        )
    with desk.reception.place():
        return await desk.work(lambda: desk.access.remove(caller, person, sample))


def _choose_fmr(desk: Desk, caller: Caller, form: shapes.IdentifyForm) -> float:
    if form.fmr is not None and not caller.is_admin:
        raise Problem("forbidden", "A terminal cannot choose the FMR. Leave out the field 'fmr'.")
    return form.fmr or desk.fmr


async def _decide(
    desk: Desk, caller: Caller, form: shapes.IdentifyForm, weigh: Callable[[Probe], Callable[[], Answer]]
) -> tuple[Probe, Answer]:
    def job() -> tuple[Probe, Callable[[], Answer]]:
        probe = caller.pipeline.examine(desk.reception.decode(form.photo))
        return probe, weigh(probe)

    probe, settle = await desk.work(job)
    await desk.keep_step()
    return probe, await desk.ask(settle)


async def _region(desk: Desk, form: shapes.Form, probe: Probe) -> dict[str, Any]:
    return {"region": await desk.work(lambda: data_url(probe.region.pixels))} if form.region else {}
