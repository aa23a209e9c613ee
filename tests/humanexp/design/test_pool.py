from collections import Counter

from tests.factories import make_stimuli
from tests.humanexp.design.blocks import as_blocks
from yoked_humanexp.design.lists import build_lists
from yoked_humanexp.design.plan import Item
from yoked_humanexp.settings.design import Design


def first_blocks(lists):
    stimuli = {each.stimulus: each for each in (*make_stimuli(), *make_stimuli(20))}
    return as_blocks(lists.lists[0], stimuli)[1:]


def two_casts(first_cast):
    """Words below `first_cast` have voices 0 and 1; the rest have 2 and 3."""
    return [
        s
        for s in make_stimuli(20, speakers=4)
        if s.kind == "image" or (int(s.name[4:]) < first_cast) == (s.speaker < "voice2") or s.practice
    ]


def test_words_are_grouped_by_the_speakers_they_share():
    for block in first_blocks(build_lists(Design(shots=(1, 1)), two_casts(10))):
        assert len({exposure.audio.split("-")[1] for exposure in block.exposures}) == 1


def test_given_pairs_are_kept_and_their_conditions_spread_over_blocks():
    pairs = [
        Item(
            object=f"object{n}",
            word=f"word{59 - n}",
            labels={"shape": "round" if n < 30 else "spiky", "id": str(n)},
        )
        for n in range(60)
    ]
    lists = build_lists(Design(), make_stimuli(), pairs)
    assert sorted(lists.items, key=pairs.index) == pairs
    shape = {pair.object: pair.labels["shape"] for pair in pairs}
    for block in first_blocks(lists):
        assert Counter(shape[e.item] for e in block.exposures if e.cycle == 1) == {"round": 5, "spiky": 5}
    assert build_lists(Design(), make_stimuli(), pairs[::-1]) == lists


def test_a_family_shares_a_block_and_its_labels_are_still_spread():
    labels = [{"family": f"f{n // 2}", "distance": str(n // 30)} for n in range(60)]
    pairs = [Item(object=f"object{n}", word=f"word{n}", labels=labels[n]) for n in range(60)]
    items = build_lists(Design(), make_stimuli(), pairs).items
    for block in (items[start : start + 10] for start in range(0, 60, 10)):
        assert set(Counter(item.labels["family"] for item in block).values()) == {2}
        assert sorted(Counter(item.labels["distance"] for item in block).values()) == [4, 6]
