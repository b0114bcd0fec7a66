"""Driving the site in one process, as a lead, an informant and the workers would."""

import json
import secrets
from pathlib import Path

from asgiref.sync import async_to_sync
from asgiref.testing import ApplicationCommunicator
from channels.db import database_sync_to_async
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.test import Client
from django.urls import reverse

from ml_core.data.tables import ReadOptions
from webapp.accounts.models import User
from webapp.api import tokens
from webapp.api.models import Token
from webapp.config.asgi import application
from webapp.jobs import attempts
from webapp.jobs.live import publish
from webapp.jobs.models import Job, State
from webapp.projects import lifecycle
from webapp.projects.models import Project
from webapp.triage.lists import CalledUrgent
from workers.app import HANDLERS, handle


def run_jobs(*kinds):
    """Run waiting jobs of these kinds, or of all, until none is left."""
    waiting = Job.objects.filter(state=State.WAITING, kind__in=kinds or HANDLERS).order_by("pk")
    while job := waiting.first():
        attempts.run(job.pk, "test-worker", handle)


def start_import(project, content, name="messages.csv", is_source=False, split=""):
    content = content if isinstance(content, bytes) else content.encode()
    upload = lifecycle.receive(project, ContentFile(content, name), is_source)
    lifecycle.start_import(upload, ReadOptions(), {}, split)
    return upload


def import_text(project, content, **details):
    upload = start_import(project, content, **details)
    run_jobs("import")
    project.refresh_from_db()
    upload.refresh_from_db()
    return upload


def on_disk(name):
    return Path(default_storage.path(name))


def configure(project, **settings):
    Project.objects.filter(pk=project.pk).update(**settings)
    project.refresh_from_db()


def called_urgent(project):
    return CalledUrgent(project)[:1000]


def new_token():
    return secrets.token_hex(16)


class Informant:
    def __init__(self, project, name="informant", **membership):
        self.user, _ = User.objects.get_or_create(username=name)
        self.member, _ = project.memberships.get_or_create(defaults=membership, user=self.user)
        self.url = reverse("answers", args=[project.pk])
        self.client = Client()
        self.client.force_login(self.user)

    def post(self, **delivery):
        body = json.dumps({"user": self.user.pk, **delivery})
        return self.client.post(self.url, body, content_type="application/json")

    def hand(self):
        return self.post(refill=True).json()["items"]

    def answer(self, item, action="label", **fields):
        answer = {"token": new_token(), "item": item["id"], "action": action, **fields}
        assert self.post(answers=[answer]).json()["refused"] == []
        return answer

    def visit(self, name, /, *route, **fields):
        """Open one of the project's pages or, given fields, send its form."""
        url = reverse(name, args=[self.member.project_id, *route])
        return self.client.post(url, fields) if fields else self.client.get(url)

    def label_many(self, count, decide=lambda text: "not_urgent"):
        labelled = []
        while len(labelled) < count and (hand := self.hand()):
            for item in hand[: count - len(labelled)]:
                self.answer(item, label=decide(item["text"]))
                labelled.append(item["id"])
        return labelled


class TreeInformant(Informant):
    def __init__(self, project, name="informant", mode="", **membership):
        super().__init__(project, name, **membership)
        self.url += f"?{mode}"

    def save(self, item, conllu, action="save", **fields):
        """Return the server's remark, and the item as the next edit would see it."""
        token = new_token()
        answer = {"token": token, "item": item["id"], "base": item["base"], "action": action}
        reply = self.post(answers=[{**answer, "conllu": conllu, **fields}]).json()
        return reply["remarks"].get(token, ""), {**item, "base": token, "conllu": conllu}


class Program:
    """Another system, with someone's token. A path with no / at its start is the project's."""

    def __init__(self, user, project, is_scoped=False):
        secret = tokens.issue(Token(user=user, project=project if is_scoped else None))
        self.project, self.headers = project, {"Authorization": f"Bearer {secret}"}
        self.client = Client(headers=self.headers)

    def url(self, path):
        return path if path.startswith("/") else f"/api/projects/{self.project.pk}/{path}"

    def send(self, method, path, body=None, key=""):
        content, headers = json.dumps(body) if body else "", {"Idempotency-Key": key}
        return self.client.generic(
            method.upper(), self.url(path), content, "application/json", headers=headers
        )

    def post(self, path, body=None, key=""):
        return self.send("post", path, body, key)

    def get(self, path, **query):
        response = self.client.get(self.url(path), query)
        assert response.status_code == 200, response.text
        return response.json()


@async_to_sync
async def listen(client, project, origin=b"http://testserver", route="projects/{}/live/"):
    """Open the project's socket, change the project, and return what the socket was sent."""
    cookie = client.cookies.output(attrs=[], header="", sep=";").encode()
    headers = [(b"host", b"testserver"), (b"origin", origin), (b"cookie", cookie)]
    scope = {"type": "websocket", "path": "/" + route.format(project.pk), "headers": headers}
    socket = ApplicationCommunicator(application, scope)
    await socket.send_input({"type": "websocket.connect"})
    reply = await socket.receive_output(10)
    if reply["type"] == "websocket.accept":
        await database_sync_to_async(publish)(project.pk)
        reply = await socket.receive_output(10)
    await socket.send_input({"type": "websocket.disconnect", "code": 1000})
    await socket.wait(10)
    return reply.get("text", reply["type"])
