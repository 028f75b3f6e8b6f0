"""The forms and the answers, from which the OpenAPI document is made."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, InstanceOf, WithJsonSchema
from pydantic.json_schema import SkipJsonSchema

from tegata._support.defaults import HIGHEST_FMR
from tegata._support.sides import Side
from tegata.access import Role
from tegata.gallery import Event
from tegata.gallery.names import MAX_NAME_LENGTH, checked_name
from tegata.server.limits import LIMITS


@dataclass(frozen=True, repr=False)
class Upload:
    """A file of a form."""

    filename: str
    content: bytes


_FILE = {"type": "string", "format": "binary", "contentMediaType": "application/octet-stream"}
_NAME = {"type": "string", "minLength": 1, "maxLength": MAX_NAME_LENGTH}

File = Annotated[InstanceOf[Upload], WithJsonSchema(_FILE)]
Name = Annotated[str, AfterValidator(checked_name), WithJsonSchema(_NAME)]
Fmr = Annotated[float, Field(gt=0, le=HIGHEST_FMR, description="For an admin only.")]
ForAdmin = Annotated[float | None, Field(description="For an admin only.")]
Advice = Annotated[str, Field(description="How to take a better photo, if a doubtful one failed.")]
Picture = Annotated[str, Field(description="The region that was found, as a PNG data URL.")]


class Form(BaseModel):
    model_config = ConfigDict(extra="forbid")

    region: bool = Field(False, description="Also answer with the region that was found.")


class EnrolForm(Form):
    person: Name
    photo: list[File] = Field(min_length=1, max_length=LIMITS.photos)
    force: bool = Field(False, description="Enrol even a poor photo, or what seems someone else's.")


class IdentifyForm(Form):
    photo: File
    fmr: Fmr | SkipJsonSchema[None] = None


class VerifyForm(IdentifyForm):
    person: Name


class RenameForm(BaseModel):
    model_config = ConfigDict(extra="forbid")

    person: Name
    name: Name = Field(description="The new one.")


class HeldSample(BaseModel):
    id: str
    side: Side | None
    enrolled: str | None
    usable: bool
    quality: float | None
    landmarks: list[list[float]] | None
    anchors: list[list[float]] | None
    photo_size: tuple[int, int] | None
    crop: Picture | None = None


class Dossier(BaseModel):
    person: str
    samples: list[HeldSample]
    events: list[Event]
    failures: int
    streams: list[str]


class Session(BaseModel):
    role: Role
    modality: str
    label: str
    live: bool = Field(description="Whether the gallery can check for life.")


class Health(BaseModel):
    status: Literal["ok"]


class Enrolled(BaseModel):
    person: str
    samples: int
    added: int
    other_hand: Side | None = Field(None, description="The side of a second hand that is new.")
    regions: list[Picture] = []


class Verified(BaseModel):
    match: bool
    score: ForAdmin = None
    threshold: ForAdmin = None
    fmr: ForAdmin = None
    advice: Advice = ""
    region: Picture | None = None


class Identified(BaseModel):
    photo: str
    person: str | None
    score: ForAdmin = None
    threshold: ForAdmin = None
    others: list[str] = Field([], description="Who else matches. For an admin only.")
    advice: Advice = ""
    region: Picture | None = None


class Error(BaseModel):
    code: str
    message: str


class ErrorAnswer(BaseModel):
    error: Error
