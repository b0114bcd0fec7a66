from datetime import timedelta

import pytest
import torch
from django.utils import timezone

from ml_core import runner
from ml_core.nn import training
from tests.invented import as_conllu, as_csv, messages, trees
from tests.site import Informant, TreeInformant, import_text, on_disk, run_jobs
from webapp.config import storage
from webapp.jobs import attempts, checkpoints
from webapp.jobs.models import Job, Kind, State
from webapp.jobs.requests import request_job
from webapp.learning import versions
from webapp.learning.guesses import Guesses, state_of
from webapp.learning.models import home_of
from webapp.methods.models import Run
from workers import watch
from workers.app import handle

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def start_parser(treebank, settings):
    settings.CHECKPOINT_SECONDS = 0
    import_text(treebank, as_conllu(trees(6)), name="a.conllu", split="train")

    def start():
        fields = {"from-train": "train", "set-epochs": 1, "set-encoder": "none"}
        TreeInformant(treebank, "lead").visit("method", "parser", **fields)
        return Run.objects.latest("pk"), Job.objects.get(kind=Kind.RUN, project=treebank)

    return start


def weights_of(run):
    network = runner.load(on_disk(run.result)).network
    return torch.nn.utils.parameters_to_vector(network.parameters())


def test_a_long_job_makes_way_and_goes_on_with_the_trees_it_began_with(
    project, treebank, start_parser, monkeypatch
):
    steps, step = [], training._Training.step
    monkeypatch.setattr(training._Training, "step", lambda *given: steps.append(step(*given)))
    unbroken, _ = start_parser()
    run_jobs("run")
    needed = len(steps)
    request_job(project.pk, Kind.CURVE)
    project.jobs.update(touched_at=timezone.now() - timedelta(minutes=1))
    run, job = start_parser()
    attempts.run(job.pk, "first", handle)
    assert Job.objects.get(pk=job.pk).state == State.WAITING

    project.jobs.all().delete()
    import_text(treebank, as_conllu(trees(3, seed=8)), name="b.conllu", split="train")
    attempts.run(job.pk, "second", handle)
    assert len(steps) == 2 * needed
    assert torch.equal(weights_of(run), weights_of(unbroken))
    checkpoints.clear_finished()
    assert not any(on_disk(checkpoints.HOME).iterdir())


def test_a_cancelled_job_that_does_not_stop_ends_its_process(start_parser, monkeypatch):
    monkeypatch.setattr(watch.os, "_exit", (exits := []).append)

    def one_long_step(attempt):
        assert not watch.keep_alive(set())
        attempt.row.delete()
        lost = watch.keep_alive(set())
        assert exits == []
        watch.keep_alive(lost)

    attempts.run(start_parser()[1].pk, "worker", one_long_step)
    assert exits == [0]


@pytest.mark.parametrize("is_pinned", [False, True])
def test_a_damaged_model_is_replaced(project, is_pinned):
    import_text(project, as_csv(messages(60)))
    run_jobs()
    damaged = state_of(project).active
    if is_pinned:
        versions.pin(project, damaged)
    next(on_disk(damaged.stored).glob("*.safetensors")).write_bytes(b"noise")
    request_job(project.pk, Kind.FIT)
    run_jobs()
    assert state_of(project).active != damaged
    assert runner.load(on_disk(state_of(project).active.stored)).predict(["trapped"])
    assert not project.jobs.exists()


def test_damaged_guesses_are_made_again(project):
    import_text(project, as_csv(messages(60)))
    run_jobs()
    on_disk(f"{home_of(project.pk)}/{state_of(project).guesses}").write_bytes(b"noise")
    assert Informant(project, "lead").visit("items").status_code == 200
    run_jobs()
    assert Guesses(project).of(project.last_item_id)


def test_scoring_outlasts_the_pruning_of_its_version(project, monkeypatch):
    import_text(project, as_csv(messages(60)))
    run_jobs()
    import_text(project, "text\nA new message\n", name="new.csv")
    overtaken = state_of(project)
    storage.delete_folder(overtaken.active.stored)
    project.versions.all().delete()
    monkeypatch.setattr("workers.score.state_of", lambda _: overtaken)
    assert project.jobs.filter(kind=Kind.SCORE).exists()
    run_jobs()
    assert not project.jobs.exists()
    assert Guesses(project).of(project.last_item_id)
