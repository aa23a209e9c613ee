"""Text files that people save from Notepad, Excel or R."""

import json
import logging
from pathlib import Path
from typing import Any

from bs4 import UnicodeDammit

from yoked_core.errors import YokedError

# Bytes that are no text reach the caller as a table or settings that it refuses in its own words.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def read_text(path: Path) -> str:
    """A file's text, as its byte-order mark says, or else as UTF-8 or, failing that, Windows-1252."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise YokedError(f"{path}: {error.strerror}. Check the path.") from error
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except ValueError as error:
        raise YokedError(f"{path} is not valid JSON: {error}. Copy it again.") from error
