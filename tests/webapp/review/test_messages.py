import random

import pytest

from ml_core.data.labels import URGENCY_LEVELS, is_urgent
from ml_core.data.readers import RecordReader
from ml_core.data.votes import read_votes
from tests.invented import as_csv, messages
from tests.site import Informant, called_urgent, configure, import_text, new_token, run_jobs
from webapp.annotation.models import Concern, SecondOpinion, Vote
from webapp.learning.guesses import state_of
from webapp.projects.models import HELD_OUT, Item
from webapp.triage.rows import rows_of

NOT, SOMEWHAT, DEFINITELY, EXTREMELY = URGENCY_LEVELS
POOL = messages(200)
TRUTH = {record.text: EXTREMELY if is_urgent(record.label) else NOT for record in POOL}


def lying(text):
    return NOT if TRUTH[text] == EXTREMELY else EXTREMELY


@pytest.fixture
def team(project):
    import_text(project, as_csv(POOL, labelled=False))
    return [Informant(project, name) for name in "abc"]


@pytest.fixture
def boss(project):
    return Informant(project, "lead")


@pytest.fixture
def item(project, team):
    return {"id": project.items.filter(use="train").first().pk}


def label_of(item):
    return Item.objects.get(pk=item["id"]).label


def finish(person, decide=TRUTH.get, count=1000):
    done = person.label_many(count, decide)
    person.member.leases.all().delete()
    return done


def reasons():
    return sorted(Concern.objects.values_list("reason", flat=True))


def test_every_item_gets_as_many_blind_labels_as_are_wanted(project, team):
    configure(project, labels_wanted=2)
    finish(team[0], count=30)
    assert all(set(item) == {"id", "text", "direction", "translation"} for item in team[1].hand())
    shares = [finish(person) for person in (*team[1:], team[0])]
    assert {item.votes.count() for item in project.items} == {2}
    assert all(len(set(share)) == len(share) for share in shares)
    assert not SecondOpinion.objects.exists()


def test_unread_messages_are_still_read_while_second_opinions_are_owed(project, team):
    configure(project, labels_wanted=2)
    first = set(finish(team[0], count=100))
    assert 5 <= len(set(finish(team[1], count=20)) - first) <= 10


def test_a_share_of_items_gets_several_and_a_new_setting_reaches_back(project, team, boss):
    finish(team[0])
    rules = {"aggregation": "majority", "check_every": 10, "pass_mark": 70}
    boss.visit("trust", labels_wanted=2, overlap="share", overlap_percent=25, **rules)
    run_jobs("recount")
    assert 30 < len(finish(team[1])) < 70
    assert finish(team[2]) == []


def test_the_model_calls_for_second_opinions_on_planted_mistakes(project, team):
    configure(project, labels_wanted=3, overlap="disputed")
    wrong = set(random.Random(0).sample(sorted(TRUTH), 12))
    finish(team[0], lambda text: lying(text) if text in wrong else TRUTH[text])
    run_jobs()
    doubted = project.items.filter(concerns__reason="model")
    assert len(wrong & {item.text for item in doubted}) >= max(5, 0.8 * len(doubted))
    assert not doubted.filter(use__in=HELD_OUT).exists()
    asked = set(finish(team[1]))
    assert asked == {item.pk for item in doubted}
    assert set(finish(team[2])) == {
        i.pk for i in project.items if i.pk in asked and i.text in wrong
    }
    run_jobs()
    assert all(item.label == TRUTH[item.text] for item in project.items.filter(pk__in=asked))


@pytest.mark.parametrize(
    ("rule", "least", "most"), [("dawid-skene", 0.93, 1), ("majority", 0, 0.9)]
)
def test_the_chosen_rule_decides_the_exported_label(project, team, boss, rule, least, most):
    configure(project, labels_wanted=5, aggregation=rule)
    generator = random.Random(0)
    for name, accuracy in zip("abcde", [0.97, 0.95, 0.55, 0.5, 0.5], strict=True):
        finish(
            Informant(project, name),
            lambda t, p=accuracy: TRUTH[t] if generator.random() < p else lying(t),
        )
    run_jobs()
    rows = b"".join(boss.visit("download", "labelled", "csv").streaming_content).decode()
    right = sum(f"{text},{label}," in rows for text, label in TRUTH.items())
    assert least <= right / len(TRUTH) <= most


def test_one_person_who_hears_a_call_for_help_keeps_it_on_the_list(project, team, item, boss):
    for person, label in zip(team, [NOT, NOT, EXTREMELY], strict=True):
        person.answer(item, label=label)
    run_jobs()
    (row,) = rows_of(project, called_urgent(project))
    assert (label_of(item), row.label.name, row.is_disputed) == (NOT, EXTREMELY, True)
    boss.visit("item", item["id"], token=new_token(), choice=NOT)
    run_jobs()
    assert called_urgent(project) == []


def test_a_reviewers_decision_wins_and_the_history_shows_everything(project, team, item):
    configure(project, labels_wanted=3)
    reviewer, token = Informant(project, "reviewer", role="reviewer"), new_token()
    team[0].answer(item, label=NOT)
    team[1].answer(item, "undo", undoes=team[1].answer(item, label=SOMEWHAT)["token"])
    assert reasons() == []
    team[1].answer(item, label=EXTREMELY)
    assert [found.pk for found, _ in reviewer.visit("review").context["items"]] == [item["id"]]
    for _ in "ab":
        reviewer.visit("item", item["id"], token=token, choice=DEFINITELY, note="<b>")
    team[2].answer(item, label=NOT)
    run_jobs()
    assert label_of(item) == DEFINITELY
    assert (reasons(), SecondOpinion.objects.count()) == ([], 0)
    page = reviewer.visit("item", item["id"])
    assert "<b>" not in page.text
    assert [(event.who, event.what, event.caveat) for event in page.context["history"]] == [
        ("c", "Not urgent", ""),
        ("reviewer", "Decided: Definitely urgent", ""),
        ("b", "Extremely urgent", ""),
        ("b", "Somewhat urgent", "Undone"),
        ("a", "Not urgent", ""),
    ]


def test_the_gravest_concerns_come_first(project, team, boss):
    noted, mild, grave = ({"id": item.pk} for item in project.items[:3])
    team[0].answer(noted, "note", note="odd")
    for item, label in (mild, SOMEWHAT), (grave, DEFINITELY):
        team[0].answer(item, label=NOT)
        team[1].answer(item, label=label)
    order = [found.pk for found, _ in boss.visit("review").context["items"]]
    assert order == [grave["id"], noted["id"], mild["id"]]


def test_a_flag_passes_the_item_on_and_reaches_the_reviewers(project, team, boss):
    item = team[0].hand()[0]
    flag = team[0].answer(item, "flag", flag="language")
    assert (item in team[0].hand(), reasons()) == (False, ["language"])
    team[0].answer(item, "undo", undoes=flag["token"])
    assert reasons() == []
    team[0].answer(item, "flag", flag="unreadable")
    boss.visit("item", item["id"], token=new_token(), dismiss="")
    assert (item in team[1].hand(), reasons()) == (True, [])


def test_an_informant_corrects_their_own_past_label_and_nobody_elses(team, item):
    team[0].answer(item, label=NOT)
    team[0].visit("correct", item["id"], token=new_token(), label=EXTREMELY, note="I misread it")
    assert (label_of(item), reasons()) == (EXTREMELY, ["note"])
    assert "I misread it" in team[0].visit("past").text
    assert team[1].visit("correct", item["id"], token=new_token(), label=NOT).status_code == 404


def test_labels_that_are_left_out_reach_no_model_and_can_come_back(project, team, boss):
    given = finish(team[0], count=30)
    for is_left_out, labelled in ("on", 0), ("", 30):
        boss.visit("person", team[0].member.pk, role="informant", is_left_out=is_left_out)
        run_jobs()
        assert project.items.filter(label__gt="").count() == labelled
        assert bool(state_of(project).active) == bool(labelled)
        assert not {item["id"] for item in team[0].hand()} & set(given)
    assert Vote.objects.count() == 30


@pytest.fixture
def checked(project, team, boss):
    known = [record.text for record in POOL[:30]]
    import_text(project, as_csv(POOL[:30]))
    configure(project, check_every=4)
    boss.visit("draw-questions", purpose="check")
    assert {question.item.text for question in project.questions.all()} < set(known)


def test_hidden_checks_fail_a_liar_until_the_mark_is_lowered(project, team, boss, checked):
    hands = [person.hand() for person in team]
    checks = set(project.questions.values_list("item", flat=True))
    assert [len({item["id"] for item in hand} & checks) for hand in hands] == [2, 2, 2]
    assert len({tuple(item) for hand in hands for item in hand}) == 1
    honest, lies = set(finish(team[0], count=40)), set(finish(team[1], lying, count=40))
    run_jobs()
    records = {r.member.user.username: r.member for r in boss.visit("trust").context["records"]}
    assert [(m.check_count, m.check_score, m.is_failing) for m in records.values()] == [
        (10, 1, False),
        (10, 0, True),
    ]
    assert {item.pk for item in project.items.filter(is_informants_label=True)} == honest - checks
    rules = {"overlap": "all", "overlap_percent": 1, "aggregation": "majority", "check_every": 4}
    boss.visit("trust", labels_wanted=1, pass_mark=0, **rules)
    run_jobs()
    assert project.items.filter(is_informants_label=True).count() == len((honest | lies) - checks)


def test_a_check_that_is_corrected_or_retired_is_marked_again(project, team, boss, checked):
    first, second = ({"id": q.item_id, "text": q.item.text} for q in project.questions.all()[:2])
    for item in first, second:
        team[0].answer(item, label=lying(item["text"]))
    boss.visit("item", first["id"], token=new_token(), choice=lying(first["text"]))
    boss.visit("question", second["id"], purpose="")
    run_jobs()
    team[0].member.refresh_from_db()
    assert (team[0].member.check_count, team[0].member.check_score) == (1, 1)
    assert is_urgent(label_of(second)) == is_urgent(TRUTH[second["text"]])


def test_no_vote_moves_a_checks_answer_but_the_reviewers_hear_of_it(project, team, item, boss):
    for person in team[:2]:
        person.answer(item, label=NOT)
    boss.visit("draw-questions", purpose="check")
    team[0].answer(item, label=EXTREMELY)
    run_jobs()
    assert (label_of(item), reasons()) == (NOT, ["disagreement"])
    boss.visit("question", item["id"], purpose="")
    assert label_of(item) == EXTREMELY


def test_practice_comes_first_with_its_answer_and_counts_for_nothing(project, team, item, boss):
    boss.visit("item", item["id"], token=new_token(), choice=EXTREMELY)
    boss.visit("question", item["id"], purpose="practice", explanation="Someone is trapped.")
    for person in team[:2]:
        first = person.hand()[0]
        assert first["practice"] == {"labels": [EXTREMELY], "explanation": "Someone is trapped."}
    team[0].answer(item, label=NOT)
    assert not any("practice" in other for other in team[0].hand() + boss.hand())
    assert (label_of(item), reasons()) == (EXTREMELY, [])
    assert team[0].visit("label").context["start"]["done"] == 0


def test_the_lead_sees_agreement_and_pace(project, team, boss, file):
    assert not boss.visit("trust").context["overall"].values
    said = [(NOT, NOT)] * 6 + [(EXTREMELY, EXTREMELY)] * 4 + [(NOT, EXTREMELY), (EXTREMELY, NOT)]
    for item, labels in zip(project.items, said, strict=False):
        for person, label in zip(team, labels, strict=False):
            person.answer({"id": item.pk}, label=label, milliseconds=3000)
    page = boss.visit("trust").context
    assert page["overall"].values["alpha"] == pytest.approx(1 - 23 * 4 / (2 * 14 * 10))
    assert page["pairs"][0].values["kappa"] == pytest.approx((120 - 74) / (144 - 74))
    assert [(record.labels, record.seconds) for record in page["records"]] == [(12, 3)] * 2
    exported = file("votes.csv", b"".join(boss.visit("votes").streaming_content))
    assert len({vote[:2] for vote in read_votes(RecordReader(exported))}) == 24
