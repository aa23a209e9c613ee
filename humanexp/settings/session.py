"""The settings of the participant app that do not change the design."""

from pydantic import Field

from humanexp.settings.section import Section


class SessionSettings(Section):
    consent: bool = Field(default=True, description="Open with the consent text in wording.toml.")
    questions: bool = Field(default=True, description="Ask the optional questions in wording.toml.")
