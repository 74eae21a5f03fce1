"""`netcog serve`."""

import os
from collections.abc import Callable

from django.core.wsgi import get_wsgi_application
from waitress.server import create_server

from netcog import NetcogError
from netcog_web import guard

_THREADS = 8


def serve_site(
    host: str, port: int, other_names: list[str], on_listening: Callable[[str], None]
) -> None:
    guard.check_may_serve(host)
    in_url = f"[{host}]" if ":" in host else host
    names = [os.environ.get("NETCOG_ALLOWED_HOSTS", ""), in_url, *other_names]
    os.environ["NETCOG_ALLOWED_HOSTS"] = " ".join(names)
    os.environ["DJANGO_SETTINGS_MODULE"] = "netcog_web.settings"
    application = get_wsgi_application()
    # Django would import the views on the first request, and keep the first visitor waiting.
    from netcog_web import urls  # noqa: F401

    try:
        server = create_server(application, host=host, port=port, threads=_THREADS)
    except (OSError, ValueError) as error:
        raise NetcogError(
            f"Cannot listen on {in_url}:{port} ({error}). Give another --port or --host."
        ) from None
    # A name such as localhost gives a server with several sockets.
    bound = getattr(server, "effective_port", None) or server.effective_listen[0][1]  # type: ignore[union-attr]
    on_listening(f"http://{in_url}:{bound}/")
    server.run()
