import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from hypothesis import given, settings
from hypothesis import strategies as st

from ml_core.errors import InputError
from tests.invented import as_conllu, as_csv, messages, trees
from tests.site import Informant, configure, import_text, run_jobs
from webapp.config import data_folder
from webapp.jobs import attempts
from webapp.jobs.models import Job, State
from webapp.operations import tables, upgrading
from webapp.operations.backups import back_up
from webapp.operations.restoring import restore
from webapp.projects.erasing import erase_message
from webapp.projects.models import Item, Project

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def backup(project, tmp_path):
    import_text(project, "text\nBò lanmè\n")
    back_up(path := tmp_path / "backup.zip")
    return path


def everything(home):
    ours = [model for model in apps.get_models() if model._meta.app_label != "contenttypes"]
    rows = {model: list(model._base_manager.order_by("pk").values()) for model in ours}
    files = {path: path.read_bytes() for path in (home / "files").rglob("*") if path.is_file()}
    return rows, files


def lose_everything(home):
    call_command("flush", interactive=False, verbosity=0)
    shutil.rmtree(home / "files", ignore_errors=True)


def rewritten(backup, change):
    with zipfile.ZipFile(backup) as old, zipfile.ZipFile(backup.with_stem("new"), "w") as new:
        manifest = json.loads(old.read("backup.json"))
        change(manifest)
        for name in old.namelist():
            new.writestr(name, json.dumps(manifest) if name == "backup.json" else old.read(name))
    return Path(new.filename)


def test_every_row_and_file_comes_back(project, treebank, tiny_encoder, tmp_path):
    configure(project, encoder=tiny_encoder)
    import_text(project, as_csv(messages(40)) + '\nx,"tab\there, ""quoted"" \\N\r\nසිංහල",\n')
    import_text(treebank, as_conllu(trees(3)), name="a.conllu")
    import_text(project, "text,town\none,Jacmel\ntwo,\n")
    Informant(project).label_many(2)
    erase_message(project, project.items.get(pk=(erased := project.last_item_id)))
    Informant(project, "lead").visit("export", format="csv", content="all")
    run_jobs()
    before = everything(tmp_path)
    back_up(tmp_path / "backup.zip")
    lose_everything(tmp_path)
    restore(tmp_path / "backup.zip")
    assert everything(tmp_path) == before
    import_text(project, "text\nlater\n")
    assert project.last_item_id > erased
    assert (tmp_path / "backup.zip").stat().st_mode & 0o077 == 0


_STORABLE = st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"]))


@settings(max_examples=25)
@given(text=_STORABLE, meta=st.dictionaries(_STORABLE, _STORABLE, max_size=3))
def test_any_text_survives_a_tables_lines(project, text, meta):
    if not Item.objects.update(text=text, meta=meta):
        import_text(project, "text\none\n")
    before, lines = list(Item.objects.values()), "".join(tables.lines_of(Item)).encode()
    Item.objects.all().delete()
    tables.fill(Item, tables.columns_of(Item), lines.split(b"\n")[:-1])
    assert list(Item.objects.values()) == before


def test_an_older_backup_is_migrated_and_its_running_jobs_wait_again(project, tmp_path):
    import_text(project, "text\none\n")
    attempts.claim(Job.objects.get(kind="fit").pk, "gone")
    MigrationExecutor(connection).migrate([("jobs", "0005_leads_desk")])
    back_up(tmp_path / "backup.zip")
    upgrading.upgrade()
    copies = list(tmp_path.glob("before-upgrade-*"))
    assert len(copies) == (connection.vendor == "sqlite")
    for copy in copies:
        with closing(sqlite3.connect(copy)) as old:
            assert old.execute("SELECT text FROM projects_item").fetchall() == [("one",)]
            assert not old.execute(
                "SELECT 1 FROM sqlite_schema WHERE name = 'jobs_turn'"
            ).fetchall()
    lose_everything(tmp_path)
    restore(tmp_path / "backup.zip")
    assert Job.objects.get(kind="fit").state == State.WAITING
    run_jobs()
    assert not Job.objects.exists()


def test_nothing_is_overwritten(backup):
    with pytest.raises(InputError, match="already exists"):
        back_up(backup)
    with pytest.raises(InputError, match="never overwritten"):
        restore(backup)
    assert Item.objects.count() == 1


def test_a_backup_that_cannot_be_restored_whole_changes_nothing(backup, tmp_path, monkeypatch):
    lose_everything(tmp_path)
    changes = {
        "newer Dragoman": lambda manifest: manifest["migrations"].append(["jobs", "9999_later"]),
        "damaged": lambda manifest: manifest["files"].update({"../outside": "secret-key"}),
    }
    for cause, change in changes.items():
        with pytest.raises(InputError, match=cause):
            restore(rewritten(backup, change))
    (cut := tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:-100])
    with pytest.raises(InputError, match="damaged"):
        restore(cut)
    monkeypatch.setenv("DRAGOMAN_SECRET_KEY", "another" * 9)
    with pytest.raises(InputError, match="backup's own key"):
        restore(backup)
    assert not Project.objects.exists()
    assert not (tmp_path / "outside").exists()


def test_files_are_not_overwritten_unless_a_failed_restore_left_them(project, tmp_path):
    import_text(project, as_csv(messages(40)))
    run_jobs()
    before = everything(tmp_path)
    back_up(backup := tmp_path / "backup.zip")
    call_command("flush", interactive=False, verbosity=0)
    with pytest.raises(InputError, match="storage holds an installation's files"):
        restore(backup)

    def fail(stage, done, total):
        if stage == "Restoring tables":
            raise OSError

    lose_everything(tmp_path)
    with pytest.raises(OSError, match=r"^$"):
        restore(backup, fail)
    restore(backup)
    assert everything(tmp_path) == before


def test_nothing_is_restored_under_a_running_site(backup, tmp_path):
    lose_everything(tmp_path)
    with data_folder.sole_use(tmp_path), pytest.raises(InputError, match="already running"):
        restore(backup)


@pytest.mark.parametrize(("setting", "cause"), [("SECRET_KEY", "key"), ("MEDIA_ROOT", "storage")])
def test_another_key_or_storage_is_refused_until_adopted(lead, settings, tmp_path, setting, cause):
    upgrading.upgrade()
    setattr(settings, setting, str(tmp_path / "other"))
    for action in upgrading.upgrade, lambda: back_up(tmp_path / "backup.zip"):
        with pytest.raises(InputError, match=f"{cause} is not this database's"):
            action()
    call_command("adopt")
    assert len(back_up(tmp_path / "backup.zip").files) > 0
