import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml_core.data.labels import majority
from ml_core.data.readers import RecordReader
from ml_core.data.votes import Vote, read_votes
from ml_core.errors import InputError
from ml_core.weak.aggregation import aggregate_votes
from tests.invented import as_vote_file, crowd

ORDER = ["a", "b", "c"]
COLUMNS = ("1234", "wxyz", ORDER, ["", *ORDER])
any_votes = st.lists(st.builds(Vote, *map(st.sampled_from, COLUMNS)), min_size=1)


def test_planted_skills_are_recovered_and_beat_the_majority():
    accuracies = [0.95, 0.9, 0.4, 0.35, 0.35]
    votes = crowd(1500, accuracies)
    weighed, counted = (aggregate_votes(votes, rule=rule) for rule in ("dawid-skene", "majority"))
    found = np.einsum("vcc->v", weighed.skills.confusions) / 3
    assert found == pytest.approx(accuracies, abs=0.04)
    assert weighed.evaluate(votes)["accuracy"] > counted.evaluate(votes)["accuracy"] + 0.08


def test_settled_items_show_which_of_two_people_is_right():
    votes = crowd(200, [0.4, 0.98])
    known = {vote.item: vote.gold for vote in votes[:120]}
    assert aggregate_votes(votes, known=known).evaluate(votes[120:])["accuracy"] > 0.93


def test_gold_labels_are_never_learned_from():
    votes = crowd(50, [0.7] * 3)
    blind = [vote._replace(gold="") for vote in votes]
    assert aggregate_votes(votes).decide(blind) == aggregate_votes(blind).decide(blind)


@pytest.mark.parametrize("rule", ["dawid-skene", "majority"])
def test_a_tie_goes_to_the_more_urgent_label(rule):
    votes = [Vote("1", "x", "extremely_urgent"), Vote("1", "y", "not_urgent")]
    assert aggregate_votes(votes, rule=rule).decide(votes)["1"].label == "extremely_urgent"


@given(any_votes)
def test_each_persons_last_vote_counts_and_the_verdict_is_one_of_them(votes):
    latest = {(vote.item, vote.voter): vote.label for vote in votes}
    weighed = aggregate_votes(votes, order=ORDER).decide(votes)
    for item, verdict in aggregate_votes(votes, rule="majority", order=ORDER).decide(votes).items():
        labels = [label for (voted_on, _), label in latest.items() if voted_on == item]
        assert (verdict.label, verdict.votes) == (majority(labels, ORDER), len(labels))
        assert weighed[item].label in labels


def test_a_stranger_counts_for_less_than_a_proven_voter():
    model = aggregate_votes(crowd(300, [0.95] * 3))
    assert model.decide([Vote("new", "voter-0", "a"), Vote("new", "?", "c")])["new"].label == "a"


@given(any_votes, st.sampled_from(",;\t"), st.sampled_from(["", "Votes of May\n\n"]))
def test_votes_are_read_however_they_are_saved(file, votes, separator, title):
    path = file("votes.csv", title + as_vote_file(votes, separator).replace("worker", "Worker ID"))
    assert read_votes(RecordReader(path)) == votes


def test_letter_case_does_not_split_a_vote(file):
    path = file("votes.csv", "task,annotator,label\n1,x,Yes\n1,y,yes\n1,z,\n")
    assert [vote.label for vote in read_votes(RecordReader(path))] == ["Yes", "Yes"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("item,label\n1,a\n", '"informant"'), ("item,worker,label\n1,x,a\n2,,b\n", "line 3")],
)
def test_a_faulty_file_names_its_cause(file, content, cause):
    with pytest.raises(InputError, match=cause):
        read_votes(RecordReader(file("votes.csv", content)))
