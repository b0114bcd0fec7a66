from collections.abc import Iterator

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from webapp.projects.models import Project


def download_of(
    project: Project, ending: str, content_type: str, chunks: Iterator[str]
) -> StreamingHttpResponse:
    """Stream a file that is named after its project."""
    name = f"{slugify(project.name, allow_unicode=True) or 'project'}-{ending}"
    return StreamingHttpResponse(
        chunks,
        content_type=f"{content_type}; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )
