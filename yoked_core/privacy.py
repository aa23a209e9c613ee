"""The names of a lab's folders, which must reach no table or page."""

import re
from typing import Any

# A path from the root is told from phonemes between slashes, such as /ba/, by a name of three characters.
_ROOT = r"(?:[\\/]\w{1,2})?[\\/][A-Za-z0-9][\w.-]{2,}(?=[\\/][\w.])"
# The folders of a path that starts at a drive, a network share, a home folder, a parent folder or the root.
_FOLDERS = re.compile(
    rf"(?:^|(?<=[\s;,='\"(\[]))(?:file:/*)?(?:[A-Za-z]:|~|\.\.|\\|{_ROOT})[\\/](?:[^\\/;\n]*[\\/])*"
)


def without_folders(value: Any) -> Any:
    """Cut each such path to its last part, so that C:\\Users\\ann\\dax.wav becomes dax.wav.

    `value` is a text, or settings that hold texts at any depth.
    """
    if isinstance(value, dict):
        return {name: without_folders(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [without_folders(each) for each in value]
    if isinstance(value, str) and _FOLDERS.search(value):
        return _FOLDERS.sub("", value.rstrip("\\/"))
    return value
