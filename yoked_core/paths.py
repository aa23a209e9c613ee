"""Questions about paths that several commands ask."""

import re
from pathlib import Path

_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def optional_path(given: str | Path | None) -> Path | None:
    return None if given is None else Path(given)


def is_vacant(path: Path) -> bool:
    """Absent or an empty folder, so that writing there destroys nothing."""
    return not path.exists() or (path.is_dir() and not any(path.iterdir()))


def is_device_name(name: str) -> bool:
    """Such as CON or NUL, which no folder on Windows can have."""
    return bool(_DEVICES.fullmatch(name))
