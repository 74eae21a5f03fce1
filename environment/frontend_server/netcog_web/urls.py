"""Every address of the site. docs/reference/site.md says which are kept in later releases."""

from pathlib import Path

from django.urls import include, path, re_path
from django.views.static import serve

from netcog_web import guard
from netcog_web.views import (
    agent,
    dashboard,
    files,
    home,
    log,
    perception,
    results,
    smallville,
    town,
)

urlpatterns = [
    path("", home.page, name="home"),
    path("sign-in/", guard.sign_in, name="sign_in"),
    path("runs/<run>/", town.page, name="town"),
    path("runs/<run>/agent/", agent.page, name="agent"),
    path("runs/<run>/log/", log.page, name="log"),
    path("runs/<run>/results/", results.of_run, name="results"),
    path("experiments/<name>/", results.of_experiment, name="experiment"),
    path("files/<name>/<path:relative>", files.one, name="file"),
    path("archives/<name>.zip", files.archive, name="archive"),
    path("api/runs/<run>/town/", town.layout, name="town_layout"),
    path("api/runs/<run>/status/", town.status, name="town_status"),
    path("api/runs/<run>/span/", town.span, name="town_span"),
    path("", include(dashboard.urlpatterns)),
    path("", include(perception.urlpatterns)),
    re_path(r"^simulator_home/?$", smallville.simulator_home),
    re_path(r"^replay/(?P<run>[^/]+)/(?P<step>[^/]+)/?$", smallville.replay),
    re_path(r"^demo/(?P<run>[^/]+)/(?P<step>[^/]+)/(?P<speed>[^/]+)/?$", smallville.demo),
    re_path(
        r"^replay_persona_state/(?P<run>[^/]+)/(?P<step>[^/]+)/(?P<name>.+?)/?$",
        smallville.persona_state,
    ),
    path("static/<path:path>", serve, {"document_root": Path(__file__).parent / "static"}),
]

handler404 = guard.no_such_page
