"""The Celery workers, with a handler for each kind of job."""
