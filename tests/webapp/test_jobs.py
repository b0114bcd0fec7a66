import pytest
from django.urls import reverse
from django.utils import timezone

from webapp.jobs import attempts, recovery
from webapp.jobs.models import QUEUES, Job, Kind, State, Worker
from webapp.jobs.requests import request_job


@pytest.fixture
def job(project):
    request_job(project.pk, Kind.FIT)
    return Job.objects.get()


def fall_silent():
    Job.objects.update(touched_at=timezone.now() - 2 * recovery.SILENCE)
    recovery.sweep()


def status_page(client, project):
    return client.get(reverse("panel", args=[project.pk, "status"])).text


def test_requests_coalesce_to_one_running_and_one_waiting(job, project):
    request_job(project.pk, Kind.FIT)
    assert attempts.claim(job.pk, "first")
    assert not attempts.claim(job.pk, "second")
    for _ in range(3):
        request_job(project.pk, Kind.FIT)
    waiting = Job.objects.get(state=State.WAITING)
    assert not attempts.claim(waiting.pk, "second")


def test_a_job_is_sent_only_once_its_transaction_commits(
    project, sent_jobs, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        request_job(project.pk, Kind.FIT)
        assert sent_jobs == []
    assert sent_jobs == [Job.objects.get().pk]


def test_a_failure_shows_its_cause_and_can_be_retried(job, project, lead_client):
    def break_down(attempt):
        raise MemoryError("<no room>")

    attempts.run(job.pk, "worker", break_down)
    assert "MemoryError: &lt;no room&gt;" in status_page(lead_client, project)
    for _ in range(2):
        lead_client.post(reverse("retry", args=[project.pk, job.pk]))
    attempts.run(Job.objects.get().pk, "worker", lambda attempt: None)
    assert not Job.objects.exists()


def test_a_silent_workers_job_runs_again_and_its_late_results_do_not_count(job, sent_jobs):
    stale = attempts.claim(job.pk, "silent")
    fall_silent()
    assert job.pk in sent_jobs
    assert attempts.claim(job.pk, "next")
    with pytest.raises(attempts.SupersededError), stale.saving():
        pass


def test_a_heartbeat_keeps_a_long_job_alive(job):
    attempts.claim(job.pk, "busy")
    Job.objects.update(touched_at=timezone.now() - 2 * recovery.SILENCE)
    recovery.beat("busy", "fast")
    recovery.sweep()
    assert Job.objects.get().state == State.RUNNING


def test_a_job_that_kills_two_workers_fails(job, project, lead_client):
    for _ in range(2):
        assert attempts.claim(job.pk, "doomed")
        fall_silent()
    assert "Its worker died twice" in status_page(lead_client, project)


def test_a_lost_message_is_sent_again(job, sent_jobs):
    fall_silent()
    assert sent_jobs == [job.pk]


def test_a_missing_worker_is_reported(project, lead_client):
    for queue in QUEUES.values():
        recovery.beat(queue, queue)
    assert "No worker" not in status_page(lead_client, project)
    Worker.objects.filter(queue="fast").update(seen_at=timezone.now() - recovery.SILENCE)
    assert "No worker is running for training." in status_page(lead_client, project)
