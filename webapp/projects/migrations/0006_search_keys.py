from typing import Any

from django.db import migrations

from webapp.projects.search_keys import search_key_of


def fill(apps: Any, schema_editor: Any) -> None:
    items = apps.get_model("projects", "Item").objects.exclude(use="source").order_by("pk")
    for project in apps.get_model("projects", "Project").objects.all():
        places = {name: place for place, name in enumerate(project.columns)}
        rows = items.filter(project=project).values_list("pk", "text", "external_id", "meta")
        after = 0
        while batch := list(rows.filter(pk__gt=after)[:5000]):
            keys = [
                (search_key_of(text, name, [(places[c], v) for c, v in meta.items() if c in places]), pk)
                for pk, text, name, meta in batch
            ]
            with schema_editor.connection.cursor() as cursor:
                cursor.executemany("UPDATE projects_item SET search_key = %s WHERE id = %s", keys)
            after = batch[-1][0]


class Migration(migrations.Migration):
    dependencies = [("projects", "0005_leads_desk")]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
