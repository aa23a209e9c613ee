"""The settings that the report's conclusions depend on."""

from pydantic import Field

from humanexp.settings.section import Section


class AnalysisSettings(Section):
    margin: float = Field(
        default=5, gt=0, lt=100, description="Percentage points within which a learner is on par with people."
    )
    primary_learner: str = Field(default="triplet", description="The learner that the conclusions are about.")
