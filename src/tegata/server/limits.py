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
        retry_seconds: What a refused client is told to wait.
    """

    body: int = 50 * 10**6
    bodies: int = 250 * 10**6
    upload_seconds: float = 60
    photos: int = 20
    megapixels: int = 65
    shared_megapixels: int = 16
    queue: int = 64
    questions: int = 1024
    retry_seconds: int = 1


LIMITS = Limits()
