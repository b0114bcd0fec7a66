"""Driving the site in one process, as a lead, an informant and the workers would."""

import json
import secrets

from django.core.files.base import ContentFile
from django.test import Client
from django.urls import reverse

from ml_core.data.tables import ReadOptions
from webapp.accounts.models import User
from webapp.jobs import attempts
from webapp.jobs.models import Job, State
from webapp.projects import lifecycle
from workers.app import HANDLERS, handle


def run_jobs(*kinds):
    """Run waiting jobs of these kinds, or of all, until none is left."""
    waiting = Job.objects.filter(state=State.WAITING, kind__in=kinds or HANDLERS).order_by("pk")
    while job := waiting.first():
        attempts.run(job.pk, "test-worker", handle)


def start_import(project, content, name="messages.csv", is_source=False, split=""):
    upload = lifecycle.receive(project, ContentFile(content.encode(), name), is_source)
    lifecycle.start_import(upload, ReadOptions(), {}, split)
    return upload


def import_text(project, content, **details):
    upload = start_import(project, content, **details)
    run_jobs("import")
    project.refresh_from_db()
    upload.refresh_from_db()
    return upload


class Informant:
    def __init__(self, project, name="informant"):
        self.user, _ = User.objects.get_or_create(username=name)
        project.memberships.get_or_create(user=self.user)
        self.url = reverse("answers", args=[project.pk])
        self.client = Client()
        self.client.force_login(self.user)

    def post(self, **delivery):
        body = json.dumps({"user": self.user.pk, **delivery})
        return self.client.post(self.url, body, content_type="application/json")

    def hand(self):
        return self.post(refill=True).json()["items"]

    def answer(self, item, action="label", **fields):
        answer = {"token": secrets.token_hex(16), "item": item["id"], "action": action, **fields}
        assert self.post(answers=[answer]).json()["refused"] == []
        return answer

    def label_many(self, count, decide=lambda text: "not_urgent"):
        labelled = []
        while len(labelled) < count and (hand := self.hand()):
            for item in hand[: count - len(labelled)]:
                self.answer(item, label=decide(item["text"]))
                labelled.append(item["id"])
        return labelled


class TreeInformant(Informant):
    def __init__(self, project, name="informant", quick=False):
        super().__init__(project, name)
        self.url += "?quick" * quick

    def save(self, item, conllu, action="save", **fields):
        """Return the server's remark, and the item as the next edit would see it."""
        token = secrets.token_hex(16)
        answer = {"token": token, "item": item["id"], "base": item["base"], "action": action}
        reply = self.post(answers=[{**answer, "conllu": conllu, **fields}]).json()
        return reply["remarks"].get(token, ""), {**item, "base": token, "conllu": conllu}
