"""The predict job: the model's guess for every message, for a dataset that is to hold them."""

import numpy as np
from safetensors.numpy import save

from ml_core.classify.decisions import decide
from webapp.jobs.attempts import Attempt
from webapp.jobs.models import Kind
from webapp.jobs.requests import request_job
from workers.fit import labels_of
from workers.pool import pool_of


def run_predict(attempt: Attempt) -> None:
    project, guesses = attempt.job.project, b""
    pool = pool_of(project) if project.item_count else None
    if pool and (latest := pool.loop.refit(labels_of(project, pool))).fit:
        outcomes = decide(latest.outcomes, latest.threshold)
        columns = 1 if project.label_set.is_urgency else outcomes
        chances = latest.outcomes[np.arange(len(outcomes)), columns].astype(np.float32)
        guesses = save(
            {"ids": pool.asked.ids, "outcomes": outcomes.astype(np.uint8), "chances": chances}
        )
    with attempt.saving():
        project.datasets.filter(pk=attempt.job.subject).update(predictions=guesses)
        request_job(project.pk, Kind.EXPORT, attempt.job.subject)
