import pytest
from django.db import connection
from django.urls import reverse

from tests.invented import as_csv, messages
from tests.site import Informant, Program, configure, import_text
from webapp.annotation import streams
from webapp.annotation.leases import Hand
from webapp.learning.sampling import held_out_labels
from webapp.projects.models import HELD_OUT
from webapp.projects.query_plans import assume_large_projects

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="it counts SQLite's steps")


def steps(action):
    """Count the database's instructions, which unlike time are the same on every run."""
    hundreds = []
    connection.connection.set_progress_handler(lambda: hundreds.append(1), 100)
    action()
    connection.connection.set_progress_handler(None, 0)
    return 100 * len(hundreds)


def test_labelling_costs_no_more_in_a_pool_ten_times_as_large(project):
    assume_large_projects()
    informant = Informant(project)

    def work():
        informant.client.get(reverse("label", args=[project.pk]))
        informant.label_many(20)

    costs = []
    for size in 500, 5000:
        import_text(project, as_csv(messages(size, seed=size), labelled=False))
        project.items.filter(use__in=HELD_OUT).update(label="not_urgent")
        costs.append(steps(work))
    assert costs[1] < 1.5 * costs[0]


def test_the_sample_and_a_page_by_id_cost_no_more_either(project):
    assume_large_projects()
    program, costs = Program(Informant(project, "lead").user, project), []
    for size in 2500, 12_000:
        import_text(project, as_csv(messages(size, seed=size), labelled=False))
        costs.append(steps(lambda: (held_out_labels(project), program.get("predictions"))))
    assert costs[1] < 1.2 * costs[0]


def test_nor_does_it_cost_more_after_many_labels_that_await_a_second_opinion(project):
    assume_large_projects()
    import_text(project, as_csv(messages(1000), labelled=False))
    configure(project, labels_wanted=2)
    informant, costs = Informant(project), []
    for count in 30, 400:
        informant.label_many(count)
        costs.append(steps(lambda: informant.label_many(48)))
    assert costs[1] < 1.5 * costs[0]


def test_nor_does_a_hand_cost_more_in_a_crowd(project):
    assume_large_projects()
    import_text(project, as_csv(messages(4000), labelled=False))
    project.items.filter(use__in=HELD_OUT).update(label="not_urgent")
    member, costs = Informant(project).member, []
    for device, size in enumerate([300, 3000]):
        Hand(member, device).refill(size)
        costs.append(steps(lambda: streams.draw(member, 24, is_quick=False)))
    assert costs[1] < 1.5 * costs[0]
