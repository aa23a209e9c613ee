"""The sections of the page, in order."""

from yoked_analysis.prediction.results import Prediction
from yoked_analysis.prediction.section import prediction_section
from yoked_analysis.report import caveats, descriptive
from yoked_analysis.report.findings.sections import further_sections, leading_sections
from yoked_analysis.report.methods.section import methods_section
from yoked_analysis.report.quality import quality_section
from yoked_analysis.report.terms import terms
from yoked_analysis.results import Results
from yoked_analysis.section import Bullets, Section
from yoked_humanexp.store.study import Study


def sections(
    results: Results, study: Study | None, prediction: Prediction, *, published: bool
) -> list[Section]:
    lacking = (
        []
        if study
        else [f"{what}: needs {needs}." for what, needs in caveats.lacking(results.dataset.trials)]
    )
    return [
        Section("Terms", "terms", [terms(results)]),
        *leading_sections(results),
        Section("What this table lacks columns for", "lacking", [Bullets(lacking)]),
        descriptive.accuracy_section(results, published),
        descriptive.effort_section(results, published),
        descriptive.items_section(results, study),
        *further_sections(results),
        prediction_section(prediction, results.agents),
        quality_section(results, study),
        methods_section(results, study),
    ]
