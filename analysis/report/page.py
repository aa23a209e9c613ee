"""Writing the report folder: the page, its figures and its tables."""

from collections.abc import Iterable
from concurrent.futures import Executor
from pathlib import Path

import pandas as pd

from yoked_analysis.dataset import DATA
from yoked_analysis.figures import style
from yoked_analysis.prediction.results import compare_fits
from yoked_analysis.report import caveats, contents
from yoked_analysis.report.drawing import Drawn, draw_all
from yoked_analysis.report.findings.sections import worded_tables
from yoked_analysis.results import Results
from yoked_analysis.section import Listing, Plot, walk
from yoked_analysis.tables import codebook, write_table
from yoked_core.page import data_uri, write_page
from yoked_core.progress import track
from yoked_humanexp.store.study import Study

PAGE = "report.html"

_ALWAYS = ("trials", "exposures", "accuracy")  # scripts rely on these, so they are written even when empty


def write_report(
    folder: Path,
    results: Results,
    name: str,
    study: Study | None,
    helper: Executor | None,
    *,
    published: bool,
) -> None:
    """Write the page, `figures` and `tables` to an empty folder. `helper` draws some of the figures."""
    prediction, source = compare_fits(study, results.dataset), results.dataset.source
    tables = {**_tables(results), **prediction.tables}
    sections = list(filter(None, contents.sections(results, study, prediction, published=published)))
    listings = [part for part in walk(sections) if isinstance(part, Listing)]
    plots = [part for part in walk(sections) if isinstance(part, Plot)]
    drawing = draw_all(plots, source, study.path.resolve() if study else None, helper)
    for stem, table in (tables | {"codebook": codebook(tables)}).items():
        write_table(folder / "tables" / f"{stem}.csv", table)
    write_page(
        folder / PAGE,
        "yoked_analysis",
        "report.html",
        title=f"Results: {name}" + " (simulated participants)" * (source == "simulated"),
        source=source,
        from_study=study is not None,
        notes=[*results.dataset.notes, *caveats.about_learners(results)],
        runs=list(caveats.missing_runs(results.dataset.runs)),
        sections=sections,
        headings=[(section.heading, section.anchor) for section in sections],
        figures=_figures(folder / "figures", track(drawing, "Drawing figures", len(plots))),
        tables={part.name: number for number, part in enumerate(listings, 1)},
        files=list(tables),
    )


def _figures(folder: Path, drawing: Iterable[tuple[Plot, Drawn]]) -> dict[str, dict[str, object]]:
    """Write each figure. Returns its number, its picture and its share of the page's width."""
    figures: dict[str, dict[str, object]] = {}
    for number, (plot, drawn) in enumerate(drawing, 1):
        style.write(drawn.files, folder / plot.name)
        picture = data_uri(drawn.files["png"], "image/png")
        figures[plot.name] = {"number": number, "picture": picture, "width": drawn.width}
    return figures


def _tables(results: Results) -> dict[str, pd.DataFrame]:
    tables = {
        name: getattr(results.dataset, name)
        for name in (*DATA, "left_out", "participants", "interruptions", "runs")
    }
    tables |= worded_tables(results) | results.tables
    return {name: table for name, table in tables.items() if len(table) or name in _ALWAYS}
