"""Writes that either happen whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def _draft_beside(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")


def write_bytes(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Replace `path` in one step. `durable` also waits for the disk; what can be recomputed need not."""
    draft = _draft_beside(path)
    try:
        with draft.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str, *, durable: bool = True) -> None:
    write_bytes(path, text.encode("utf-8"), durable=durable)


@contextmanager
def new_folder(path: Path, *, replace: bool = False) -> Iterator[Path]:
    """Yield a draft folder that becomes `path` on success and vanishes on failure.

    Unless `replace` is set, `path` must be absent or empty.
    """
    path = path.resolve()
    made = [parent for parent in path.parents if not parent.exists()]
    draft = _draft_beside(path)
    draft.mkdir()
    try:
        yield draft
        if replace and path.exists():
            shutil.rmtree(path)
        if not path.exists():
            draft.rename(path)
        elif any(path.iterdir()):
            raise FileExistsError(f"{path} is not empty")
        else:  # the folder itself stays, since it may be somebody's working directory
            for entry in draft.iterdir():
                entry.rename(path / entry.name)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        for parent in made:
            if not any(parent.iterdir()):
                parent.rmdir()
