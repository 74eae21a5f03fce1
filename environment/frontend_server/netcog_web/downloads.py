"""Downloads, and the reports and figures that pages link to."""

import io
import re
import zipfile
from tempfile import TemporaryFile

from django.http import FileResponse, Http404, HttpRequest
from django.views.decorators.http import require_safe

from netcog import viewing

_SHOWN = {".html": "text/html", ".png": "image/png", ".md": "text/plain; charset=utf-8"}
# A page from storage may be anybody's work, so it runs nothing and reaches nothing.
# A click may leave its frame, as a report's quotes do for the log.
_SANDBOX = (
    "sandbox allow-top-navigation-by-user-activation; "
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
)
# A report's links into the log must lead to this site, wherever it is served.
_USUAL_HOST = re.compile(rb'(?<=href=")http://127\.0\.0\.1:8000(?=/runs/)')


@require_safe
def one(request: HttpRequest, name: str, relative: str) -> FileResponse:
    path = viewing.find(name).offered_files().get(relative)
    if path is None:
        raise Http404(f"'{name}' has no file '{relative}'. Its results page lists what it has.")
    is_shown = path.suffix in _SHOWN and "download" not in request.GET
    is_page = is_shown and path.suffix == ".html"
    content = io.BytesIO(_USUAL_HOST.sub(b"", path.read_bytes())) if is_page else path.open("rb")
    response = FileResponse(
        content,
        as_attachment=not is_shown,
        filename=path.name,
        content_type=_SHOWN.get(path.suffix),
    )
    response["Content-Security-Policy"] = _SANDBOX
    return response


@require_safe
def archive(request: HttpRequest, name: str) -> FileResponse:
    entry = viewing.find(name)
    packed = TemporaryFile()  # noqa: SIM115 - the response closes it
    with zipfile.ZipFile(
        packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
    ) as target:
        for relative, path in entry.offered_files().items():
            target.write(path, f"{name}/{relative}")
    packed.seek(0)
    return FileResponse(packed, as_attachment=True, filename=f"{name}.zip")
