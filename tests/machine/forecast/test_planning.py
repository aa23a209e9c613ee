"""From a fit to the next study, on small designs of built-in stimuli with ideal perception."""

import hashlib
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import yoked
from tests.factories import add_person, contents, edit_settings
from yoked_analysis.power import sizes
from yoked_analysis.sources.study import read_study
from yoked_core.errors import YokedError
from yoked_humanexp.learners.forecast import stand_ins
from yoked_humanexp.settings.machine import REVISIONS
from yoked_humanexp.store.study import Study
from yoked_machine.forecast.accuracy import forecast
from yoked_machine.forecast.learners import SHIPPED, Shipped, shipped_learner
from yoked_machine.forecast.population import Population
from yoked_machine.learners.cognitive.parameters import ASSOCIATIVE, HYPOTHESIS
from yoked_stimuli import builtin

WORDS = sorted(folder.name for folder in builtin.WORDS.glob("*/"))[:8]
OBJECTS = [f"object{n + 1:02}" for n in range(8)]
OFTEN = """
[[analysis.hypotheses]]
name = "Repeats help"
label = "heard"
levels = ["often", "once"]
direction = "greater"
"""
COUNTS = """
from collections import Counter

class Counts:
    parameters = {"decay": (0, 0.5)}
    needs_data, deterministic = False, True

    def __init__(self, seed, decay):
        self.decay, self.counts = decay, Counter()

    def study(self, screen):
        self.counts = Counter({key: (1 - self.decay) * count for key, count in self.counts.items()})
        self.counts.update((w.identity, i.identity) for i in screen.images for w in screen.heard)

    def score(self, query, options, time_s):
        return [self.counts[query.identity, option.identity] for option in options]
"""


def steps(turn=0, laps=3, **of_tests):
    """Four words come once, all on one screen. The other four come `laps` times, two at a time."""
    once, often = np.roll(range(8), 4 * turn).reshape(2, 4).tolist()
    screens = [once, *([often[0], often[1 + n % 3]] for n in range(laps))]
    screens += [[item for item in often[1:] if item != often[1 + n % 3]] for n in range(laps)]
    shown = [(";".join(OBJECTS[n] for n in each), ";".join(WORDS[n] for n in each)) for each in screens]
    rows = [{"task": "study", "phase": "study", "images": images, "audio": words} for images, words in shown]
    for n in range(8):
        test = {
            "task": "IR",
            "phase": "test",
            "images": ";".join(OBJECTS),
            "audio": WORDS[n],
            "answer": OBJECTS[n],
        }
        rows.append(test | {"heard": "once" if n in once else "often"} | of_tests)
    return pd.DataFrame(rows)


def new_study(folder, settings=OFTEN, **design):
    yoked.init(
        folder, lists=pd.concat([steps(n, **design).assign(list=n + 1) for n in (0, 1)]), stimuli="builtin"
    )
    return with_settings(folder, settings)


def with_settings(folder, text):
    with (folder / "study.toml").open("a", encoding="utf-8") as file:
        file.write(f"\n{text}")
    return folder


def by_level(table):
    return table.set_index(["agent", "level"])["accuracy"]


@pytest.fixture(autouse=True)
def quick(monkeypatch, quick_figures):
    from yoked_analysis.figures import rendering

    monkeypatch.setattr("yoked_analysis.power.page.render", rendering.render)
    monkeypatch.setattr(sizes, "_SIZES", (6, 24, 96))
    monkeypatch.setattr(sizes, "_FOR_SHORT_SESSIONS", ())


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    """People who are right on 20% of the words that came once, and on 55% of the others."""
    folder, random = tmp_path_factory.mktemp("fitted") / "old", np.random.default_rng(0)
    log = pd.concat(
        [steps(n % 2).assign(participant=f"person{n:02}", age=20.37 + n) for n in range(30)],
        ignore_index=True,
    )
    right = random.random(len(log)) < log["heard"].map({"once": 0.2, "often": 0.55})
    wrong = log["answer"].map(
        lambda name: random.choice([o for o in OBJECTS if o != name]), na_action="ignore"
    )
    yoked.import_sessions(folder, log.assign(response=log["answer"].where(right, wrong)), stimuli="none")
    (folder / "counts.py").write_text(COUNTS, encoding="utf-8")
    yoked.fit(folder, learners=["associative", f"{folder}/counts.py:Counts"], folds=2, workers=1)
    return folder, right.groupby(log["heard"]).mean()


@pytest.fixture(scope="module")
def design(tmp_path_factory):
    return new_study(tmp_path_factory.mktemp("design") / "new")


@pytest.fixture
def new(design, tmp_path):
    return shutil.copytree(design, tmp_path / "new")


def test_the_shipped_parameters_are_of_the_learners_as_they_are():
    """If this fails, run benchmarks/shipped_parameters.py --write."""
    shipped = Shipped.read(SHIPPED).learners
    for name, parameters in {"associative": ASSOCIATIVE, "hypothesis": HYPOTHESIS}.items():
        assert shipped[name].revision == REVISIONS[name]
        assert shipped[name].posterior.scales == {
            n: (p.low, p.high, p.default, p.log) for n, p in parameters.items()
        }


def test_a_fit_predicts_and_sizes_the_next_study_and_a_withdrawal_leaves_nothing(fitted, new, tmp_path):
    old, observed = shutil.copytree(fitted[0], tmp_path / "old"), fitted[1]
    before = contents(old)
    result = yoked.power(new, from_study=old, studies=40, participants=30)
    assert contents(old) == before
    stored = pd.read_csv(new / "power/predicted.csv")
    assert set(stored["agent"]) == {"associative", "Counts"} and "all" in set(stored["condition"])
    for level, accuracy in observed.items():
        row = stored.query(f"agent == 'associative' and level == '{level}'").iloc[0]
        assert row["accuracy"] == pytest.approx(accuracy, abs=0.08)
        assert row["ci_low"] < accuracy < row["ci_high"]
        # On the fitted design, the parameters and the people add little to the spread between samples.
        sd = (logit(row["ci_high"]) - logit(row["ci_low"])) / 2 / 1.96
        assert 0 < sd - Shipped.read(SHIPPED).sample_sd < 0.15
    needed = result.sizes.set_index(["test", "agent"])
    assert "assumed" not in set(result.sizes["agent"])
    assert 6 < needed.loc[("hypothesis_1", "associative"), "n"] <= 48
    assert needed.loc[("hypothesis_1", "associative"), "estimate"] == pytest.approx(
        100 * observed.diff().abs().max(), abs=12
    )
    assert set(needed.loc["recovery_1"].index) == {"associative", "Counts"}
    assert not any("visit" in each for each in result.untold)

    yoked.simulate(new, learner="Counts", from_study=old, participants=2)
    assert "Counts" in yoked.preregister(new).read_text(encoding="utf-8")  # as `power` last had it
    private = [b"person07", Study(old).session("person07").uid.encode()]
    yoked.withdraw(old, "person07")
    assert not any(mark in data for data in contents(new).values() for mark in private)
    with pytest.raises(YokedError, match="Run `yoked fit"):
        yoked.power(new, from_study=old)


def test_a_delay_that_the_fit_never_saw_is_named_and_widens_the_interval(fitted, new, tmp_path):
    later = new_study(tmp_path / "later", visit=2, min_gap_h=48)
    ranking = yoked.power([new, later], from_study=fitted[0], learners="associative", studies=40)
    now, delayed = (each.predicted.query("level == 'often'").iloc[0] for each in ranking.designs)
    assert delayed["accuracy"] < now["accuracy"] and delayed["ci_low"] < now["ci_low"] - 0.05
    assert "forgetting over a delay" in ranking.designs[1].untold[0]
    assert "forgetting (" in " ".join(ranking.designs[1].untold)
    table = ranking.table
    assert table["study"].tolist()[0] == "new" and table["rank"].iloc[0] == 1
    assert table["minutes"].iloc[0] == round(table["n"].iloc[0] * ranking.designs[0].minutes)


def test_a_lab_can_state_its_accuracies_and_size_a_models_term(new):
    with_settings(
        new,
        """
[[analysis.models]]
name = "main"
formula = "correct ~ heard + (1 | participant) + (1 | item)"
reference = { heard = "once" }
[[analysis.hypotheses]]
model = "main"
term = "heardoften"
direction = "greater"
[[expected]]
accuracy = 40
[[expected]]
accuracy = 60
where = { heard = "often" }
""",
    )
    result = yoked.power(new, learners="hypothesis", studies=100)
    assert by_level(result.predicted)["stated"][["all", "once", "often"]].to_dict() == pytest.approx(
        {"all": 0.5, "once": 0.4, "often": 0.6}
    )
    assumed = result.sizes.query("agent == 'assumed'").set_index("test")
    assert assumed.loc["hypothesis_1", "estimate"] == pytest.approx(20)
    assert 0.81 < assumed.loc["hypothesis_2", "estimate"] < 1.1  # log(1.5 * 1.5), and more within a person
    assert 24 < result.needed["hypothesis_1"] < 96
    assert result.needed["hypothesis_2"] == pytest.approx(result.needed["hypothesis_1"], rel=0.25)
    edit_settings(Study(new), 'heard = "often"', 'heard = "oftn"')
    with pytest.raises(YokedError, match=r"\[\[expected\]\] needs rows whose heard is 'oftn'"):
        yoked.power(new, learners="hypothesis", studies=20)


def test_simulated_individuals_score_as_predicted_and_meet_criteria(tmp_path):
    study = new_study(tmp_path / "s", "", laps=1, feedback="correct", criterion=0.75, max_repeats=3)
    predicted = yoked.power(study, learners="associative", studies=48).predicted.query(
        "condition == 'attempt'"
    )
    yoked.simulate(study, learner="associative", participants=40)
    trials = read_study(Study(study)).trials
    assert set(trials["agent"]) == set(trials["source"]) == {"simulated"}
    attempts = trials.groupby("attempt")["correct"].agg(["mean", "size"])
    assert attempts["size"].is_monotonic_decreasing and attempts["size"].iloc[-1] < attempts["size"].iloc[0]
    assert attempts["mean"].iloc[1] > attempts["mean"].iloc[0] + 0.1  # feedback teaches
    assert attempts["mean"].iloc[:2].tolist() == pytest.approx(
        predicted["accuracy"].iloc[:2].tolist(), abs=0.08
    )
    assert predicted["accuracy"].iloc[2] < predicted["accuracy"].iloc[1]  # slow learners are the ones left

    assert yoked.simulate(study, learner="associative", participants=40) == []
    assert yoked.simulate(study, learner="hypothesis", participants=3) == ["sim-001", "sim-002", "sim-003"]
    assert len(Study(study).sessions()) == 3
    assert "those of the learner hypothesis" in yoked.report(study).read_text(encoding="utf-8")


def test_the_report_scores_the_frozen_predictions_and_lists_each_deviation(new):
    yoked.power(new, learners="associative", studies=20)
    document = yoked.preregister(new, participants=4).read_text(encoding="utf-8")
    whole = hashlib.sha256((new / "preregistration/preregistration.json").read_bytes()).hexdigest()
    assert all(
        words in document for words in (whole, "Repeats help", "4 participants", "heard: often", WORDS[0])
    )
    frozen = pd.read_csv(new / "power/predicted.csv")
    for name in "abcde":
        add_person(Study(new), name)
    yoked.withdraw(new, "e")
    page = yoked.report(new).read_text(encoding="utf-8")
    assert whole in page and "associative (ideal perception)" in page
    assert pd.read_csv(new / "report/tables/deviations.csv").empty
    scored = pd.read_csv(new / "report/tables/preregistered.csv")
    assert by_level(scored).to_dict() == pytest.approx(by_level(frozen).to_dict(), abs=1e-4)
    trials = read_study(Study(new)).trials
    assert scored["observed"].iloc[0] == pytest.approx(trials["correct"].mean())

    edit_settings(Study(new), "min_accuracy = 0", "min_accuracy = 1")
    edit_settings(Study(new), '"once"]\ndirection = "greater"', '"once"]\ndirection = "less"')
    yoked.exclude(new, "a", reason="asleep")
    yoked.report(new)
    deviations = pd.read_csv(new / "report/tables/deviations.csv")["deviation"]
    expected = ["min_accuracy was 0", "was not preregistered", "removed or changed", "covers 3", "excluded 1"]
    assert [words in line for words, line in zip(expected, deviations, strict=True)] == [True] * 5
    with pytest.raises(YokedError, match="--replace"):
        yoked.preregister(new)


def test_a_hypothesis_that_follows_an_import_is_an_analysis_of_existing_data(fitted, tmp_path):
    old = with_settings(shutil.copytree(fitted[0], tmp_path / "old"), OFTEN + 'where = { task = "IR" }')
    page = yoked.report(old).read_text("utf-8")
    assert "Accuracy where task is IR was" in page
    assert "Repeats help (an analysis of existing data)" in page and "changed after" not in page
    assert pd.read_csv(tmp_path / "old/report/tables/hypotheses.csv")["changed"].tolist() == [0]


def test_one_imported_persons_sequence_stands_for_many_individuals(tmp_path):
    log = steps().assign(participant="only", response=lambda table: table["answer"])
    yoked.import_sessions(tmp_path / "s", log, stimuli="none")
    yoked.power(tmp_path / "s", studies=20)
    assert "recovery_1" in set(pd.read_csv(tmp_path / "s/power/sizes.csv")["test"])


def test_a_label_named_all_leaves_the_whole_study_its_row_and_imports_are_a_deviation(tmp_path):
    lists = steps().assign(all=lambda table: table.pop("heard").replace("once", "all"))
    yoked.init(tmp_path / "s", lists=lists, stimuli="builtin")
    with_settings(
        tmp_path / "s", '[[expected]]\naccuracy = 40\n[[expected]]\naccuracy = 80\nwhere = {all = "all"}'
    )
    stated = yoked.power(tmp_path / "s", learners="hypothesis", studies=20).predicted.query(
        "agent == 'stated'"
    )
    found = stated.set_index(["condition", "level"])["accuracy"]
    assert [found["all", "all"], found["label_all", "all"]] == pytest.approx([0.6, 0.8])
    yoked.preregister(tmp_path / "s", participants=4)
    yoked.import_sessions(
        tmp_path / "s", lists.assign(participant="p", response=lists["answer"]), stimuli="builtin"
    )
    assert "1 imported participant, who need not" in yoked.report(tmp_path / "s").read_text("utf-8")


def test_a_preregistration_has_no_imported_persons_label(fitted, tmp_path):
    old = shutil.copytree(fitted[0], tmp_path / "old")
    yoked.power(old, learners="associative", studies=20)
    assert "20.37" in (old / "power/predicted.csv").read_text(encoding="utf-8")
    document = yoked.preregister(old)
    assert "age, a label of each participant" in document.read_text(encoding="utf-8")
    assert not any(b"20.37" in data for data in contents(document.parent).values())


def test_a_parameter_that_a_design_does_not_use_is_not_said_to_move_it(new):
    """Even where the fit ties it to one that the design does use."""
    study = Study(new)
    subjects = stand_ins(study, 2)
    learner = shipped_learner(study, "hypothesis", subjects)
    tied = np.full_like(learner.covariance, 0.9) + np.eye(len(learner.position))
    population = Population(
        study, replace(learner, covariance=tied, uninformed=("yes_bias", "recall")), subjects
    )
    assert list(forecast(population, [population.take(each) for each in subjects]).untold) == ["recall"]
