"""`netcog serve`."""

import os
from collections.abc import Callable
from contextlib import closing

from django.core.wsgi import get_wsgi_application
from waitress.server import create_server

from netcog.minds.access import Access
from netcog.store.storage import Storage
from netcog_analysis.errors import NetcogError
from netcog_web import guard

_THREADS = 8


def serve_site(
    host: str, port: int, other_names: list[str], access: Access, say: Callable[[str], None]
) -> None:
    guard.check_may_serve(host)
    in_url = f"[{host}]" if ":" in host else host
    names = [os.environ.get("NETCOG_ALLOWED_HOSTS", ""), in_url, *other_names]
    os.environ["NETCOG_ALLOWED_HOSTS"] = " ".join(names)
    os.environ["DJANGO_SETTINGS_MODULE"] = "netcog_web.settings"
    application = get_wsgi_application()
    # Django would import the views on the first request, and keep the first visitor waiting.
    from netcog_web import interviews, urls  # noqa: F401

    interviews.use(access)
    try:
        server = create_server(application, host=host, port=port, threads=_THREADS)
    except (OSError, ValueError) as error:
        raise NetcogError(
            f"Cannot listen on {in_url}:{port} ({error}). Give another --port or --host."
        ) from None
    # A name such as localhost gives a server with several sockets.
    bound = getattr(server, "effective_port", None) or server.effective_listen[0][1]  # type: ignore[union-attr]
    say(f"Showing {Storage.at().root} at http://{in_url}:{bound}/ (Ctrl-C stops it).")
    with closing(access):
        server.run()
