"""The JSON files of a study."""

import hashlib
import json
from codecs import BOM_UTF8
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from yoked_core.atomic import write_text
from yoked_core.errors import YokedError

_CANONICAL = json.JSONEncoder(sort_keys=True, default=str)


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(path.read_bytes().removeprefix(BOM_UTF8))
        except (FileNotFoundError, ValidationError) as error:
            raise YokedError(f"{path} is missing or damaged. Restore it from a copy of the study.") from error

    def write(self, path: Path, *, durable: bool = True) -> None:
        write_text(path, self.model_dump_json() + "\n", durable=durable)


def digest(value: object) -> str:
    """A hash of anything that JSON can hold, whatever the order of its keys."""
    return hashlib.sha256(_CANONICAL.encode(value).encode()).hexdigest()
