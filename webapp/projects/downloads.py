from collections.abc import Iterable

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from webapp.projects.models import Project


def file_name(project: Project, ending: str) -> str:
    return f"{slugify(project.name, allow_unicode=True) or 'project'}-{ending}"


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
