"""Every column that Yoked writes, declared once. Tables, the codebook and the export derive from these."""

from dataclasses import dataclass
from typing import Literal

PEOPLE = ("human", "simulated")  # every other agent is a learner
TASKS = ("IR", "AR")
QUERIES = ("unseen", "seen")


@dataclass(frozen=True)
class Column:
    name: str
    type: Literal["text", "integer", "number"]
    unit: str
    meaning: str


_WHO = (
    Column("agent", "text", "", "Who answered: human, simulated, or a learner's name."),
    Column(
        "source", "text", "", "Whose schedule it was: human, simulated, or list for a run with no person."
    ),
    Column(
        "participant", "text", "", "The participant's id. A learner's row has the id that it is yoked to."
    ),
    Column(
        "seed", "integer", "", "Which repeat of a learner, from 1. Seeds are not subjects. Empty for people."
    ),
    Column(
        "list", "integer", "", "The counterbalancing list, from 1. Everyone on a list has the same trials."
    ),
    Column("learner", "text", "", "The learner that the row is about. Empty if it is about people alone."),
)
_SCREENS = (
    Column("block", "integer", "", "The block, from 1 in the order taken."),
    Column("shots", "integer", "exposures", "How often each item of the block was studied."),
    Column("task", "text", "", "IR: hear a word and pick its picture. AR: see a picture and pick its word."),
    Column("task_order", "integer", "", "1 if this task came first in its block, 2 if it came second."),
    Column("query", "text", "", "seen if the query is the very stimulus that was studied, otherwise unseen."),
    Column("position", "integer", "", "The trial's place in its block's test, from 1."),
    Column(
        "lag", "integer", "screens", "Exposures and trials since the item was last studied; 1 is the next."
    ),
    Column("times_asked", "integer", "trials", "The item's earlier queries in the block, in either task."),
    Column("item", "text", "", "The item, named after its object."),
    Column("word", "text", "", "The item's word."),
    Column("query_stimulus", "text", "", "The id of the stimulus that was asked about."),
    Column("options", "text", "", "The ids of the stimuli offered, in screen order, joined by semicolons."),
    Column("answer", "text", "", "The id of the right option."),
    Column("response", "text", "", "The id of the chosen option. Empty if time ran out."),
    Column("correct", "integer", "", "1 if the response was right, otherwise 0."),
    Column(
        "rt_s", "number", "seconds", "Time to the answer. Empty if the screen timed out or was shown again."
    ),
    Column("listens", "integer", "plays", "Recordings played on the screen. Empty for learners."),
    Column(
        "exposure",
        "integer",
        "",
        "The learning cycle, from 1: the item's first exposure, its second, and so on.",
    ),
    Column("image", "text", "", "The id of the picture studied."),
    Column("audio", "text", "", "The id of the recording studied."),
    Column("dwell_s", "number", "seconds", "Time on the screen, without the gap of any interruption."),
    Column("loss", "number", "", "The learner's loss on the pair before training on it, on its own scale."),
    Column("steps", "integer", "steps", "Training steps until the pair was learnt. Empty if it never was."),
    Column("queries", "integer", "", "Held-out variants that were asked about."),
    Column("stimulus", "text", "", "The id of a picture or recording."),
    Column("kind", "text", "", "image or audio."),
    Column("name", "text", "", "The object shown or the word said."),
    Column("speaker", "text", "", "Who says a recording."),
    Column("sha256", "text", "", "The hash of the study's copy of the file."),
)
_SESSIONS = (
    Column("status", "text", "", "analysed, excluded, excluded by rule, unfinished or other design."),
    Column("reason", "text", "", "The experimenter's reason for an exclusion, as typed."),
    Column("rule", "text", "", "The exclusion rules in study.toml that the participant met."),
    Column(
        "p_chance", "number", "", "One-sided binomial p of doing this well on unseen queries by guessing."
    ),
    Column("median_rt_s", "number", "seconds", "The median time to an answer."),
    Column("gap_s", "number", "seconds", "How long the session stood still."),
    Column(
        "within_block",
        "integer",
        "",
        "1 if the gap fell between a block's first exposure and its last trial.",
    ),
    Column("started", "text", "", "When the session was first opened, in UTC (ISO 8601)."),
    Column("question", "text", "", "One of the optional questions."),
    Column("reply", "text", "", "The participant's reply, as typed."),
    Column("visit", "integer", "", "Which start of the session, from 1."),
    Column("property", "text", "", "A fact about the computer, its software, screen or sound device."),
    Column("value", "text", "", "That fact, as recorded."),
    Column("current", "integer", "runs", "Runs that are up to date, and so reported."),
    Column(
        "stale", "integer", "runs", "Runs whose settings, weights or schedule have changed. Never reported."
    ),
    Column("missing", "integer", "runs", "Runs that have not been computed."),
)
_RESULTS = (
    Column(
        "accuracy",
        "number",
        "proportion",
        "Share of right answers; over a group, the mean of its participants'.",
    ),
    Column("measure", "text", "", "What the row estimates."),
    Column("estimate", "number", "", "The estimate. Accuracies and their differences are proportions."),
    Column("se", "number", "", "The standard error. Empty where it cannot be estimated."),
    Column("ci_low", "number", "", "The lower end of the 95% interval, not corrected for multiple tests."),
    Column("ci_high", "number", "", "The upper end of the 95% interval, not corrected for multiple tests."),
    Column(
        "n", "integer", "participants", "The participants behind the row, or those a learner was yoked to."
    ),
    Column("ceiling", "integer", "", "1 if an accuracy behind the row is 95% or more."),
    Column("family", "text", "", "The set of tests that were corrected together."),
    Column("test", "text", "", "The test's short name."),
    Column("unit", "text", "", "The unit of the row's values."),
    Column("df", "number", "", "Satterthwaite's degrees of freedom."),
    Column("p", "number", "", "The uncorrected p value: two-sided, or of equivalence for on_par."),
    Column("p_holm", "number", "", "The p value after Holm's correction within its family."),
    Column("outcome", "text", "", "What the corrected test shows."),
    Column("conclusion", "text", "", "One of the paper's four conclusions."),
    Column("verdict", "text", "", "supported, contradicted or inconclusive."),
    Column("finding", "text", "", "The finding, as the report words it."),
    Column("model", "text", "", "The response that a mixed model describes."),
    Column("term", "text", "", "A fixed effect, or the standard deviation of a random one."),
    Column("note", "text", "", "Why a value is missing, or what to bear in mind."),
    Column("pairs", "integer", "pairs", "Pairs of answer sheets that the row averages over."),
    Column(
        "undefined", "integer", "pairs", "Pairs left out because one side was always right or always wrong."
    ),
    Column("condition", "text", "", "A further column of the pairs file."),
    Column("level", "text", "", "A value of that column."),
    Column("items", "integer", "items", "The items behind the row."),
    Column("power", "number", "proportion", "Share of simulated studies in which the claim was supported."),
)

COLUMNS = {column.name: column for column in (*_WHO, *_SCREENS, *_SESSIONS, *_RESULTS)}


def describe(name: str) -> Column:
    """A declared column, or else a condition from the user's pairs file."""
    return COLUMNS.get(name) or Column(
        name, "text", "", "A condition of the item, from the study's pairs file."
    )
