"""The shell of every HTML page: one offline file in which users' text is always escaped."""

import base64
from pathlib import Path

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from yoked_core.atomic import write_text


def data_uri(data: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode('ascii')}"


def write_page(path: Path, package: str, template: str, *, title: str, **context: object) -> None:
    """Render `template`, which extends "page.html", from the `templates` folder of `package`."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("yoked_core")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    write_text(path, environment.get_template(template).render(title=title, **context))
