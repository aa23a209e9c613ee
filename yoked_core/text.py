"""Text files that people save from Notepad, Excel or R."""

import json
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from yoked_core.errors import YokedError


def read_text(path: Path) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, with or without a byte-order mark."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise YokedError(f"{path}: {error.strerror}. Check the path.") from error
    match = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0, preemptive_behaviour=False
    ).best()
    if match is None:
        raise YokedError(f"{path} is not text that Yoked can read. Save it as UTF-8.")
    return str(match)


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except ValueError as error:
        raise YokedError(f"{path} is not valid JSON: {error}. Copy it again.") from error
