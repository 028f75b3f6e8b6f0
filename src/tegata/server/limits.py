"""What bounds the server's memory and waiting."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """
    Attributes:
        body: Bytes in one request: several photos from any phone.
        bodies: Bytes of all requests that are arriving, waiting or being worked on.
        upload_seconds: For a body to arrive, so that a stalled one gives up its share.
        photos: In one enrolment.
        megapixels: Of one image in a format that no phone saves, in which a small file can fill gigabytes.
        shared_megapixels: Larger photos are decoded one at a time.
        queue: Requests that have arrived in full and await their answer.
        questions: To the store that await their transaction, such as checks of a token.
        store_seconds: To wait for another writer. A database that is silent for a second more is away.
        retry_seconds: What a refused client is told to wait.
        sockets: Live attempts at once.
        silent_sockets: Sockets that have not sent their first message, which holds the token.
        silent_seconds: For that message to arrive, and for a frame once an attempt's time is up.
        frame: Bytes in one frame of a live attempt.
        frame_megapixels: Of one frame: full HD.
        frame_rate: Frames for each of the seconds below. A faster sender uses them up sooner.
        attempt_seconds: For somebody to come into view, and as many again to show life.
        follow_seconds: For which somebody who stays after a decision is followed.
        enrolment_seconds: To show both hands.
    """

    body: int = 50 * 10**6
    bodies: int = 250 * 10**6
    upload_seconds: float = 60
    photos: int = 20
    megapixels: int = 65
    shared_megapixels: int = 16
    queue: int = 64
    questions: int = 1024
    store_seconds: float = 4
    retry_seconds: int = 1
    sockets: int = 64
    silent_sockets: int = 128
    silent_seconds: float = 5
    frame: int = 10**6
    frame_megapixels: float = 2.1
    frame_rate: int = 30
    attempt_seconds: float = 12
    follow_seconds: float = 3600
    enrolment_seconds: float = 120


LIMITS = Limits()
