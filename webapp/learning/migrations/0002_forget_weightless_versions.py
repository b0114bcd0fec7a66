"""These versions kept no weights, and all that they held comes from the labels. A refit follows."""

from typing import Any

from django.db import migrations


def ask_for_refits(apps: Any, schema_editor: Any) -> None:
    Job = apps.get_model("jobs", "Job")
    Job.objects.filter(kind="predict").update(kind="export", state="waiting")
    projects = apps.get_model("projects", "Project").objects
    for project in projects.filter(kind="messages", item_count__gt=0, is_erased=False):
        Job.objects.get_or_create(project=project, kind="fit", subject=0, state="waiting")


class Migration(migrations.Migration):
    dependencies = [
        ("learning", "0001_initial"),
        ("jobs", "0004_datasets"),
        ("projects", "0004_datasets"),
    ]
    operations = [
        migrations.DeleteModel("ModelVersion"),
        migrations.RunPython(ask_for_refits, migrations.RunPython.noop),
    ]
