import pytest
from django.db import connection
from django.urls import reverse

from tests.invented import as_csv, messages
from tests.site import Informant, import_text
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
