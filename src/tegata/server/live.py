"""A live attempt: frames come over one WebSocket and are answered with guidance, until a decision."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import partial
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from starlette.websockets import WebSocket, WebSocketDisconnect

from tegata.access import Caller
from tegata.errors import PhotoError, TooManyAttemptsError
from tegata.images import read_size
from tegata.liveness import Collector, Evidence, Visitor, Watch
from tegata.server.desk import Desk
from tegata.server.limits import Limits
from tegata.server.problems import Problem, busy, explain
from tegata.server.shapes import Name
from tegata.server.uploads import data_url, invalid

Answer = dict[str, Any]
Seen = TypeVar("Seen")

_FINISH = "finish"
_MAX_OPENING = 16_000  # characters: the longest name, all in escapes


class Opening(BaseModel):
    """The first message."""

    model_config = ConfigDict(extra="forbid", strict=True)

    token: str
    task: Literal["identify", "verify", "enroll"]
    person: Name | None = None
    force: bool = False
    follow: bool = False

    @model_validator(mode="after")
    def _check_person(self) -> Self:
        if (self.person is None) != (self.task == "identify"):
            message = "The field 'person' is for the tasks verify and enroll, which both need it."
            raise Problem("invalid_request", message)
        return self


class Sockets:
    """Admits sockets within the limits, and answers their errors. It runs in the event loop."""

    def __init__(self, desk: Desk, limits: Limits) -> None:
        self._desk, self._limits = desk, limits
        self._silent: list[asyncio.Timeout] = []  # of those that owe their first message, oldest first
        self._attempts = 0

    async def serve(self, socket: WebSocket) -> None:
        with suppress(WebSocketDisconnect):
            await socket.accept()
            try:
                opening = await self._read_opening(socket)
                caller = await _admit(self._desk, opening)
                with self._place():
                    await _Attempt(self._desk, self._limits, socket, opening, caller).run()
            except WebSocketDisconnect:
                raise
            except Exception as error:
                await socket.send_json(_refusal(error, self._desk))
            await socket.close()

    async def _read_opening(self, socket: WebSocket) -> Opening:
        """The oldest silent socket makes room for a new one, so that idle strangers keep no kiosk out."""
        if len(self._silent) >= self._limits.silent_sockets and not (oldest := self._silent.pop(0)).expired():
            oldest.reschedule(0)
        patience = asyncio.timeout(self._limits.silent_seconds)
        try:
            async with patience:
                self._silent.append(patience)
                message = await _receive(socket)
        except TimeoutError:
            raise Problem("timeout", "The first message did not come in time. Send it at once.") from None
        finally:
            with suppress(ValueError):
                self._silent.remove(patience)
        try:
            if isinstance(message, str) and len(message) <= _MAX_OPENING:
                return Opening.model_validate_json(message)
        except ValidationError as error:
            if error.errors()[0]["loc"]:
                raise invalid(error) from None
        raise Problem("bad_request", "The first message must be a JSON object with a token and a task.")

    @contextmanager
    def _place(self) -> Iterator[None]:
        if self._attempts >= self._limits.sockets:
            raise busy()
        self._attempts += 1
        try:
            yield
        finally:
            self._attempts -= 1


class _Attempt:
    """One admitted socket. Each message gets one answer, and the next is read only after it."""

    def __init__(
        self, desk: Desk, limits: Limits, socket: WebSocket, opening: Opening, caller: Caller
    ) -> None:
        self._desk, self._limits, self._socket = desk, limits, socket
        self._opening, self._caller, self._pipeline = opening, caller, caller.pipeline
        self._frames_left, self._deadline = 0.0, 0.0

    async def run(self) -> None:
        if self._opening.task == "enroll":
            return await self._enroll()
        evidence = await self._watch(watch := Watch(self._pipeline))
        if evidence is None:
            return await self._send({"decision": None})
        try:
            answer = {"decision": await self._decide(evidence)}
        except (PhotoError, TooManyAttemptsError) as error:
            answer = _refusal(error, self._desk)
        await self._send(answer)
        if self._opening.follow:
            await self._follow(watch, evidence)

    async def _watch(self, watch: Watch) -> Evidence | None:
        """Guide until life is shown or a limit is reached. Return None if nobody was seen."""
        seen = False
        self._allow(self._limits.attempt_seconds)
        try:
            while (message := await self._next_message()) is not None:
                guidance = await self._show(watch.see, message)
                if watch.evidence:
                    return watch.evidence
                if guidance.present and not seen:
                    seen = True
                    self._allow(self._limits.attempt_seconds)
                await self._send({"guidance": asdict(guidance)})
        except (WebSocketDisconnect, Problem, PhotoError):
            if seen:  # Breaking off must not keep an attempt off the record.
                with suppress(PhotoError, TooManyAttemptsError):
                    await self._decide(await self._desk.work(watch.give_up))
            raise
        return await self._desk.work(watch.finish) if seen else None

    async def _decide(self, evidence: Evidence) -> Answer:
        """`Access` checks the token again, which may have been revoked meanwhile."""
        desk, caller, person = self._desk, self._caller, self._opening.person
        if person is None:
            found = await desk.ask(lambda: desk.access.identify(caller, evidence, desk.fmr))
            return {"match": bool(found), **caller.view(found)}
        decision = await desk.ask(lambda: desk.access.verify(caller, person, evidence, desk.fmr))
        return {"person": person if decision else None, **caller.view(decision)}

    async def _follow(self, watch: Watch, evidence: Evidence) -> None:
        """Tell of each frame whether the one who was decided on is still there."""
        visitor = await self._desk.work(partial(Visitor, watch.follower, evidence.probes))
        self._allow(self._limits.follow_seconds)
        while (message := await self._next_message()) is not None:
            await self._send({"visitor": await self._show(visitor.see, message)})

    async def _enroll(self) -> None:
        desk, opening, collector = self._desk, self._opening, Collector(self._pipeline)
        self._allow(self._limits.enrolment_seconds)
        while not collector.done and (message := await self._next_message()) != _FINISH:
            if message is None:
                raise Problem("timeout", "The enrolment took too long, and nothing was kept. Start it again.")
            guidance = await self._show(collector.see, message)
            if not collector.done:
                await self._send({"guidance": asdict(guidance) | {"sides": collector.sides}})
        if not (probes := collector.probes):
            raise Problem("unusable_photo", "No frame was good enough to enrol. Start again.")
        enrolment = await desk.ask(
            lambda: desk.access.enroll(self._caller, opening.person or "", probes, force=opening.force)
        )
        regions = await desk.work(lambda: [data_url(probe.region.pixels) for probe in probes])
        await self._send({"enrolment": enrolment.summary() | {"regions": regions}})

    def _allow(self, seconds: float) -> None:
        self._deadline = asyncio.get_running_loop().time() + seconds
        self._frames_left = seconds * self._limits.frame_rate

    async def _next_message(self) -> bytes | str | None:
        """Return None for a message that comes after the time or the frames allowed are used up."""
        clock = asyncio.get_running_loop().time
        try:
            async with asyncio.timeout(max(self._deadline - clock(), 0) + self._limits.silent_seconds):
                message = await _receive(self._socket)
        except TimeoutError:
            raise Problem("timeout", "No more frames came. Start again.") from None
        self._frames_left -= 1
        return message if self._frames_left >= 0 and clock() < self._deadline else None

    async def _show(self, see: Callable[[bytes], Seen], message: bytes | str) -> Seen:
        """Check a frame against the limits. Decoding is left to `see`, which does not need every frame."""
        limits = self._limits
        if isinstance(message, str):
            raise Problem("bad_request", "A frame was due, but text came. Send each as a binary message.")
        if len(message) > limits.frame:
            raise Problem("too_large", f"The frame is over {limits.frame / 10**6:g} MB. Send smaller ones.")

        def job() -> Seen:
            width, height = read_size(message)
            if width * height > limits.frame_megapixels * 10**6:
                excess = f"The frame has more than {limits.frame_megapixels:g} megapixels."
                raise Problem("too_large", f"{excess} Send smaller ones.")
            return see(message)

        return await self._desk.work(job)

    async def _send(self, answer: Answer) -> None:
        await self._socket.send_json(answer)


async def _admit(desk: Desk, opening: Opening) -> Caller:
    caller = await desk.ask(lambda: desk.access.recognise(opening.token))
    if caller is None:
        raise Problem("unauthorized", "The token is wrong or revoked. Send another in the first message.")
    if opening.task == "enroll" and not caller.is_admin:
        raise Problem("forbidden", "A terminal may only verify and identify. Use an admin's token.")
    return caller


async def _receive(socket: WebSocket) -> bytes | str:
    message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect(message["code"])
    return message.get("text") or message.get("bytes") or b""


def _refusal(error: Exception, desk: Desk) -> Answer:
    """The API's usual error. A socket has no headers, so the seconds of Retry-After go into it."""
    problem = explain(error, desk.gallery.name)
    wait = problem.response().headers.get("Retry-After")
    told = {"code": problem.code, "message": problem.message}
    return {"error": told | ({"retry_after": int(wait)} if wait else {})}
