"""One report with everything in it, made once for all the tests that only read it."""

import re
from functools import cache
from html import unescape

from typer.testing import CliRunner

from tests.analysis.runs import add_learner
from tests.factories import make_study, simulate
from yoked.cli.reports import commands
from yoked_humanexp.design.plan import Item


def whole_study(tmp_path_factory):
    return _made_in(tmp_path_factory.getbasetemp() / "whole")


@cache
def _made_in(parent):
    """Simulated participants, three learners and awkward conditions, through the command line."""
    pairs = [
        Item(
            object=f"object{n}",
            word=f"word{n}",
            labels={"shape": ["<b>$x^$", "=1+1"][n % 2], "task": f"t{n}"},
        )
        for n in range(12)
    ]
    folder = parent / "s"
    study = make_study(folder, files=True, pairs=pairs, shots=[1, 2, 3], block_size=4)
    simulate(study, 6)
    add_learner(study, "triplet", seeds=2, errors=0.5)
    add_learner(study, "wide", errors=0.7)
    add_learner(study, "episodic", errors=0)
    run = CliRunner().invoke(commands, ["report", str(study.path), "--published"], catch_exceptions=False)
    assert run.stdout.strip() == str(folder / "report" / "report.html")
    return study


def words(page):
    text = re.sub(r"<style>.*</script>|<[^>]+>", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    return " ".join(unescape(text).split())
