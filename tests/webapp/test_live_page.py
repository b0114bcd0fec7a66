import pytest
from asgiref.sync import async_to_sync
from asgiref.testing import ApplicationCommunicator
from channels.db import database_sync_to_async
from django.core.management import call_command
from django.urls import reverse

from tests.site import Informant, import_text, run_jobs
from webapp.config.asgi import application
from webapp.jobs.live import publish
from webapp.learning.curve import CurvePoint, verdict


@async_to_sync
async def listen(client, project, origin=b"http://testserver"):
    """Open the project's socket, change the project, and return what the socket was sent."""
    cookie = f"sessionid={client.cookies['sessionid'].value}".encode()
    headers = [(b"host", b"testserver"), (b"origin", origin), (b"cookie", cookie)]
    scope = {"type": "websocket", "path": f"/projects/{project.pk}/live/", "headers": headers}
    socket = ApplicationCommunicator(application, scope)
    await socket.send_input({"type": "websocket.connect"})
    reply = await socket.receive_output(10)
    if reply["type"] == "websocket.accept":
        await database_sync_to_async(publish)(project.pk)
        reply = await socket.receive_output(10)
    await socket.send_input({"type": "websocket.disconnect", "code": 1000})
    await socket.wait(10)
    return reply.get("text", reply["type"])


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


@pytest.mark.parametrize("page", ["overview", "ranking", "label"])
def test_messages_stay_text(lead_client, project, page):
    import_text(project, "text,label,<i>\n</script><b>one,urgent,<u>\n</script><b>two,,\n")
    run_jobs()
    html = lead_client.get(reverse(page, args=[project.pk])).text
    assert "one" in html or "two" in html
    assert not any(tag in html for tag in ("<b>", "<i>", "<u>"))


@pytest.mark.parametrize(
    ("earlier", "latest", "margin", "answer"),
    [(0.6, 0.8, 0.2, "Too early"), (0.6, 0.8, 0.05, "Probably"), (0.8, 0.8, 0.05, "Less and less")],
)
def test_the_verdict_follows_the_curve(earlier, latest, margin, answer):
    points = [CurvePoint(n, v, v - margin, v + margin) for n, v in [(40, earlier), (90, latest)]]
    assert verdict(points).startswith(answer)


def test_the_migrations_match_the_models(db, capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert "No changes" in capsys.readouterr().out
