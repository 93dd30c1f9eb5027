from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from hdrgroup.evaluation.score import score

labels = st.dictionaries(st.sampled_from("abcdefAB"), st.integers(0, 3), min_size=1)


def members(labelled, group):
    return sorted(name for name in labelled if labelled[name] == group)


def divided(ours, theirs):
    """Our groups with two files that they keep apart."""
    pairs = combinations(ours.keys() & theirs.keys(), 2)
    return len({ours[a] for a, b in pairs if ours[a] == ours[b] and theirs[a] != theirs[b]})


@given(labels, labels)
def test_it_agrees_with_brute_force(predicted, reference):
    groups = set(reference.values())
    matched = sum(
        any(members(reference, group) == members(predicted, other) for other in range(4))
        for group in groups
    )
    result = score(predicted, reference)
    assert result.score == matched / len(groups)
    assert result.false_merges == divided(predicted, reference)
    assert result.false_splits == divided(reference, predicted)


@given(labels)
def test_group_ids_do_not_matter(reference):
    assert score({name: f"g{-group}" for name, group in reference.items()}, reference).score == 1


def test_a_merge_costs_two_groups_and_a_split_one():
    reference = dict(zip("abcdef", "112233", strict=True))
    merged = score(dict(zip("abcdef", "111133", strict=True)), reference)
    split = score(dict(zip("abcdef", "142233", strict=True)), reference)
    assert (merged.matched, merged.false_merges, merged.false_splits) == (1, 1, 0)
    assert (split.matched, split.false_merges, split.false_splits) == (2, 0, 1)


def test_an_unknown_or_a_missing_file_spoils_its_group():
    result = score({"a": 1, "A": 1, "b": 2, "d": 3}, {"a": 1, "b": 2, "c": 2, "d": 3})
    assert (result.matched, result.unknown_files, result.missing_files) == (1, 1, 1)
