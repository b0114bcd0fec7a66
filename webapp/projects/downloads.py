import zipfile
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryFile

from django.conf import settings
from django.http import FileResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from webapp.config import storage
from webapp.projects.models import Project


def file_name(project: Project, ending: str) -> str:
    return f"{slugify(project.name, allow_unicode=True) or 'project'}-{ending}"


def folder_download(project: Project, name: str, stored: str) -> FileResponse:
    """Give an artifact as a zip file that unpacks to one folder. Weights hardly compress."""
    name = file_name(project, name)
    packed = TemporaryFile(dir=settings.DATA_DIR)  # noqa: SIM115 - the response closes it
    with storage.fetched_folder(stored) as folder, zipfile.ZipFile(packed, "w") as archive:
        for path in sorted(folder.rglob("*")):
            archive.write(path, Path(name, path.relative_to(folder)))
    packed.seek(0)
    return FileResponse(packed, as_attachment=True, filename=f"{name}.zip")


def download_of(
    project: Project, ending: str, content_type: str, chunks: Iterable[str | bytes]
) -> StreamingHttpResponse:
    """Stream a file that is named after its project."""
    return StreamingHttpResponse(
        chunks,
        content_type=f"{content_type}; charset=utf-8",
        headers={
            "Content-Disposition": content_disposition_header(True, file_name(project, ending))
        },
    )
