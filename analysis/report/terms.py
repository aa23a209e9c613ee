"""The words that the page uses, explained before it uses them."""

from yoked_analysis.results import Results
from yoked_analysis.section import Terms
from yoked_analysis.tasks import TASK_WORDS
from yoked_analysis.wording import opening


def terms(results: Results) -> Terms:
    """Only those that this study needs."""
    trials, tasks = results.dataset.trials, set(results.dataset.trials["task"].dropna())
    needed = {
        **{name: (f"{opening(task.name)}: {task.does}.", name in tasks) for name, task in TASK_WORDS.items()},
        "Shots": ("How often an object was studied with its word before the test.", trials["shots"].count()),
        "Seen, unseen": (
            "The query is the picture or recording that a test asks about. It is seen if that very one was "
            "studied, and unseen if it is another picture of the object or another recording of the word.",
            trials["query"].count(),
        ),
        "Learner": (
            "A program that was yoked to each participant: it got their study screens and their tests.",
            results.learners,
        ),
        "Probe": ("A test whose query was degraded, as by noise. Other tests are clean.", results.curves),
        "κ (kappa)": (
            "How far two agents err on the same trials. It is 0 if no more than their accuracies imply, "
            "and 1 if always.",
            results.learners and len(results.tables["consistency"]),
        ),
    }
    return Terms({term: meaning for term, (meaning, used) in needed.items() if used})
