import pytest
from django.core.management import call_command
from django.urls import reverse

from ml_core.metrics.classification import Estimate
from tests.site import Informant, import_text, listen, run_jobs
from webapp.learning.curve import CurvePoint, verdict


@pytest.mark.django_db(transaction=True)
def test_only_a_lead_on_our_own_page_hears_of_changes(lead_client, project):
    assert listen(lead_client, project) == "changed"
    assert listen(lead_client, project, origin=b"http://other.example") == "websocket.close"
    assert listen(Informant(project).client, project) == "websocket.close"


def test_an_unchanged_panel_is_not_sent_again(lead_client, project):
    url = reverse("panel", args=[project.pk, "urgent"])
    shown = {"shown": lead_client.get(url).context["panel"]["version"]}
    assert lead_client.get(url, shown).status_code == 204
    import_text(project, "text\nhelp\n")
    assert lead_client.get(url, shown).status_code == 200


@pytest.mark.parametrize("page", ["overview", "triage", "items", "label"])
def test_messages_stay_text(lead_client, project, page):
    import_text(project, "text,label,<i>\n</script><b>one,urgent,<u>\n</script><b>two,,\n")
    run_jobs()
    html = lead_client.get(reverse(page, args=[project.pk])).text
    assert "one" in html or "two" in html
    assert not any(tag in html for tag in ("<b>", "<i>", "<u>"))


@pytest.mark.parametrize(
    ("labels", "earlier", "margin", "gain", "answer"),
    [
        (200, 0.6, 0.2, None, "Too early"),
        (200, 0.6, 0.2, (0.1, 0.3), "Yes: the curve is still rising"),
        (200, 0.6, 0.05, None, "Probably"),
        (50, 0.8, 0.05, (-0.01, 0.01), "Too early"),
        (200, 0.8, 0.05, (-0.06, 0.06), "Less and less: the curve seems to have flattened"),
        (200, 0.8, 0.05, (-0.01, 0.01), "Less and less: the curve has flattened"),
    ],
)
def test_the_verdict_follows_the_curve(labels, earlier, margin, gain, answer):
    points = [CurvePoint(n, v, v - margin, v + margin) for n, v in [(20, earlier), (labels, 0.8)]]
    assert verdict(points, gain=gain and Estimate(0.8 - earlier, *gain, 100)).startswith(answer)


def test_the_migrations_match_the_models(db, capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert "No changes" in capsys.readouterr().out
