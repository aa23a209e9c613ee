"""The cognitive learners, and their likelihood for many people at once."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.machine.fitting.blocks import (
    answered_by,
    any_block,
    ask,
    pictures,
    recipe,
    screen,
    stimulus,
    unanswered,
    words,
)
from tests.machine.fitting.plain import plain_predictor
from yoked_core.errors import YokedError
from yoked_machine.block import Feedback, Trial, take_block
from yoked_machine.fitting.choosing import COGNITIVE
from yoked_machine.fitting.cognitive import cognitive_model

pytestmark = pytest.mark.parametrize("learner", COGNITIVE)

PAIRS = [screen(item) for item in range(4)] * 2


def predict(learner, *blocks, **held):
    model = cognitive_model(recipe(learner, **held).load(), {}, [[block] for block in blocks])
    return model.predictor(model.cases)({})[0]


def last_test(learner, *events, **held):
    """The probability of the first option of the last event."""
    return predict(learner, unanswered(events), **held)[-max(2, len(events[-1].options))]


@settings(max_examples=6)
@given(seed=st.integers(0, 10**6), own_answers=st.booleans())
def test_the_likelihood_is_that_of_a_plain_loop_over_people_and_trials(learner, seed, own_answers):
    random, made = np.random.default_rng(seed), recipe(learner, own_answers=own_answers)
    people = [[any_block(random) for _ in range(random.integers(1, 3))] for _ in range(4)]
    model = cognitive_model(made.load(), made.parameters, [*people, people[0]])
    values = model.values(random.normal(size=(2, len(model.parameters))))
    fast = model.predictor(model.cases)(values)
    plain = plain_predictor(learner, made.load().values, model.cases)(values)
    answers = np.concatenate([trial for person in model.answers for trial in person])
    assert fast == pytest.approx(plain, abs=1e-4)
    assert np.log(fast) @ answers == pytest.approx(np.log(plain) @ answers, rel=1e-4)
    assert fast.sum(axis=1) == pytest.approx(answers.sum(), rel=1e-5)


def test_a_block_of_many_items_has_the_likelihood_of_the_plain_loop_too(learner):
    random, made = np.random.default_rng(0), recipe(learner)
    screens = [screen(*random.choice(30, 3, replace=False)) for _ in range(40)]
    tests = [ask(item, 30, feedback=Feedback(item, False, 1, 0)) for item in range(5)]
    people = [[unanswered([*screens[start:], *tests])] for start in (0, 15)]
    model = cognitive_model(made.load(), made.parameters, people)
    values = model.values(random.normal(size=(2, len(model.parameters))))
    plain = plain_predictor(learner, made.load().values, model.cases)(values)
    assert model.predictor(model.cases)(values) == pytest.approx(plain, abs=1e-5)


def test_the_learner_of_yoked_machine_answers_as_often_as_the_fit_predicts(learner):
    events = [screen(0, 1), screen(2, 3), screen(0, 2), ask(0), ask(3)]
    factory = recipe(learner).load()
    runs = [np.concatenate(answered_by(factory, events, seed).answers()) for seed in range(400)]
    assert np.mean(runs, axis=0) == pytest.approx(predict(learner, unanswered(events)), abs=0.07)


def test_it_resolves_ambiguous_screens_by_what_recurs(learner):
    together = [screen(0, 1), screen(2, 3)] * 3
    apart = [screen(0, 1), screen(2, 3), screen(0, 2), screen(1, 3), screen(0, 3), screen(1, 2)]
    assert 0.3 < last_test(learner, *together, ask(0)) < 0.5 < last_test(learner, *apart, ask(0))


def test_a_new_voice_a_changed_picture_a_delay_and_other_screens_each_cost_something(learner):
    harder = [
        [replace(ask(0), query=stimulus("audio", 0, 0.2))],
        [replace(ask(0), options=(stimulus("image", 0, 0.27), *pictures(1, 2, 3)))],
        [ask(0, time_s=7 * 86400)],
        [*[screen(9)] * 40, ask(0)],
    ]
    usual = last_test(learner, *PAIRS, ask(0))
    for ending in harder:
        assert 0.27 < last_test(learner, *PAIRS, *ending) < usual - 0.02


def test_a_word_that_sounds_like_another_is_confused_with_it(learner):
    alike = replace(screen(1), words=(stimulus("audio", 0, 0.14),))
    distinct, confusable = (predict(learner, unanswered([screen(0), s, ask(0)])) for s in (screen(1), alike))
    assert confusable[1] > 2 * distinct[1]


def test_a_new_word_goes_to_the_picture_that_has_no_name(learner):
    assert last_test(learner, *PAIRS, Trial(*words(7), pictures(7, 1))) > 0.6


def test_it_answers_by_picture_and_by_yes_or_no(learner):
    assert last_test(learner, *PAIRS, Trial(*pictures(0), words(0, 1, 2, 3))) > 0.7
    right, wrong = (last_test(learner, *PAIRS, Trial(*words(0), pictures(n), match=True)) for n in (0, 1))
    assert right > 0.75 and wrong < 0.25


def test_it_learns_from_the_feedback_that_the_person_got(learner):
    events = [screen(0, 1), ask(0, 2, feedback=Feedback(1, False, 1, 0)), ask(0, 2)]
    told_wrong, timed_out, told_right = (
        predict(learner, replace(unanswered(events), choices=(choice, 0), predicted=(False, True)))[1]
        for choice in (0, None, 1)
    )
    assert timed_out == pytest.approx(0.5, abs=1e-4)
    assert min(told_wrong, told_right) > 0.6


def test_a_persons_answers_change_no_prediction_unless_own_answers_is_on(learner):
    block = unanswered([screen(0, 1), ask(0), ask(0)])
    blocks = [replace(block, choices=choices) for choices in [(0, 0), (1, 0), (0, 1)]]
    usual, first_changed, last_changed = (predict(learner, each) for each in blocks)
    assert (usual == first_changed).all() and (usual == last_changed).all()
    usual, first_changed, last_changed = (predict(learner, each, own_answers=True) for each in blocks)
    assert (usual == last_changed).all() and (usual[:4] == first_changed[:4]).all()
    assert first_changed[5] > usual[5] + 0.03


def test_a_prediction_depends_on_no_later_step_and_on_nobody_else(learner):
    start = [screen(0, 1), ask(0)]
    later = unanswered([*start, replace(screen(2), words=(stimulus("audio", 0, 0.05),)), ask(2)])
    alone = predict(learner, unanswered(start))
    assert predict(learner, later, any_block(np.random.default_rng(1)))[:4] == pytest.approx(alone, abs=1e-6)


def test_an_extra_question_changes_no_later_answer(learner):
    factory, extra = recipe(learner).load(), ask(5, held_out=True)
    plain, probed = (take_block(factory(3), [*PAIRS, *more, ask(0), ask(1)], 3) for more in ([], [extra]))
    assert plain[-2:] == probed[-2:]


def test_a_parameter_that_is_set_is_held_and_may_be_zero(learner):
    everything = dict.fromkeys(recipe(learner).parameters, 0)
    assert "decay" not in recipe(learner, decay=0).parameters
    assert np.isfinite(predict(learner, any_block(np.random.default_rng(0)), **everything)).all()
    with pytest.raises(YokedError, match="decay is 2"):
        recipe(learner, decay=2)
