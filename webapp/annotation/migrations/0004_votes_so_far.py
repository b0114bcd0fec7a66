"""Make votes of the labels and trees that were given before there were votes."""

from typing import Any

from django.db import migrations

from ml_core.data.trees import conllu
from webapp.treebank.votes import label_of


def add_votes(apps: Any, schema_editor: Any) -> None:
    Annotation, Vote = (apps.get_model("annotation", name) for name in ("Annotation", "Vote"))
    Tree = apps.get_model("treebank", "Tree")
    for member in apps.get_model("projects", "Membership").objects.select_related("project"):
        if member.project.kind == "treebank":
            # A later tree corrected an earlier one, so only the one in force is a vote.
            trees = Tree.objects.filter(
                project=member.project, state="finished", revision__annotation__author=member.user_id
            )
            rows = [
                (item, pk, label_of(conllu.loads(text)))
                for item, pk, text in trees.values_list("pk", "revision", "revision__conllu")
            ]
        else:
            given = Annotation.objects.filter(
                item__project=member.project, author=member.user_id, action="label", undone_by=None
            )
            rows = given.order_by("pk").values_list("item", "pk", "label")
        latest = {item: (pk, label) for item, pk, label in rows}
        Vote.objects.bulk_create(
            [
                Vote(item_id=item, member=member, annotation_id=pk, label=label, purpose="label")
                for item, (pk, label) in latest.items()
            ],
            batch_size=1000,
        )


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0003_teams_and_trust"),
        ("treebank", "0002_teams_and_trust"),
    ]
    operations = [migrations.RunPython(add_votes, migrations.RunPython.noop)]
