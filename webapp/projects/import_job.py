"""The import job: all of a file or none of it, in transactions too short to hold up labelling.

Rows go in a batch at a time, but count only once the last transaction moves the project's
`last_item_id` past them. A project runs one import at a time.
"""

from ml_core.data.tables import ReadOptions
from webapp.jobs.attempts import INTERRUPTIONS, Attempt
from webapp.projects.importing import MessageImport
from webapp.projects.lifecycle import reading, undo_unfinished
from webapp.projects.models import Upload
from webapp.treebank.importing import TreeImport, apply_revisions


def run_import(attempt: Attempt) -> None:
    upload = Upload.objects.select_related("project").get(pk=attempt.job.subject)
    if not upload.imported_at:
        for unfinished in upload.project.uploads.filter(imported_at=None):
            undo_unfinished(unfinished)  # whatever a killed worker left
        try:
            kind = TreeImport if upload.project.is_treebank else MessageImport
            with reading(upload, ReadOptions(**upload.options)) as reader:
                kind(upload, reader, attempt).run()
        except INTERRUPTIONS:
            raise
        except Exception:
            if attempt.row.exists():  # or else the rows may be a later attempt's
                undo_unfinished(upload)
            raise
    if upload.project.is_treebank:
        apply_revisions(upload, attempt)
    upload.file.delete()
