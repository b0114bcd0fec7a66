import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from tests.invented import as_conllu, as_csv, messages, trees, unannotated
from tests.site import Informant, TreeInformant, import_text, on_disk, run_jobs
from webapp.annotation.models import Vote
from webapp.learning.guesses import Guesses, state_of
from webapp.learning.models import home_of
from webapp.treebank.models import ParserState


def migrate(*targets):
    executor = MigrationExecutor(connection)
    executor.migrate(targets or executor.loader.graph.leaf_nodes())


@pytest.mark.django_db(transaction=True)
def test_labels_and_trees_from_before_there_were_votes_become_votes(project, treebank):
    import_text(project, "text\none\ntwo\n")
    import_text(treebank, as_conllu(unannotated(trees(1))), name="raw.conllu")
    informant, linguist = Informant(project), TreeInformant(treebank)
    corrected, undone = informant.hand()
    for label in "not_urgent", "somewhat_urgent":
        informant.answer(corrected, label=label)
    informant.answer(undone, "undo", undoes=informant.answer(undone, label="not_urgent")["token"])
    linguist.save(linguist.hand()[0], as_conllu(trees(1)))
    votes = Vote.objects.values_list("item", "member", "annotation", "label", "purpose")
    before = set(votes.all())
    migrate(("annotation", "0002_treebanks"))
    migrate()
    assert len(before) == 2
    assert set(votes.all()) == before


@pytest.mark.django_db(transaction=True)
def test_older_messages_become_searchable_and_are_ranked_again(project):
    import_text(project, "text,town\nBò lanmè,Jacmel\n")
    before = project.items.get().search_key
    project.jobs.all().delete()
    migrate(("learning", "0001_initial"), ("projects", "0004_datasets"))
    migrate()
    assert (project.items.get().search_key, project.jobs.get().kind) == (before, "fit")


@pytest.mark.django_db(transaction=True)
def test_older_guesses_and_parser_weights_are_still_read(project, treebank):
    import_text(project, as_csv(messages(40)))
    import_text(treebank, as_conllu(trees(8)), name="a.conllu", split="train")
    run_jobs("fit", "parse")
    said, checksum = Guesses(project).of(project.last_item_id), ParserState.objects.get().checksum
    home = on_disk(home_of(project.pk))
    (home / state_of(project).guesses).rename(home / "guesses.npy")
    migrate(("learning", "0003_leads_desk"), ("treebank", "0003_leads_desk"))
    migrate()
    assert Guesses(project).of(project.last_item_id) == said is not None
    assert ParserState.objects.get().checksum == checksum != ""
