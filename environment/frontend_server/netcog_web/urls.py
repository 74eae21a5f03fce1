"""Every address of the site. docs/reference/site.md says which are kept in later releases."""

from pathlib import Path

from django.urls import path, re_path
from django.views.static import serve

from netcog import viewing
from netcog_web import downloads, guard, pages, smallville
from netcog_web.pages import showing

urlpatterns = [
    path("", showing(viewing.home_page, "home.html"), name="home"),
    path("sign-in/", guard.sign_in, name="sign_in"),
    path("runs/<run>/", pages.town, name="town"),
    path("runs/<run>/agent/", pages.agent, name="agent"),
    path("runs/<run>/log/", showing(viewing.log_page, "log.html"), name="log"),
    path(
        "runs/<run>/dashboard/", showing(viewing.dashboard_page, "dashboard.html"), name="dashboard"
    ),
    path(
        "runs/<run>/perception/",
        showing(viewing.perception_page, "perception.html"),
        name="perception",
    ),
    path("runs/<run>/feeds/", showing(viewing.feeds_page, "feeds.html"), name="feeds"),
    path("runs/<run>/graph/", showing(viewing.graph_page, "graph.html"), name="graph"),
    path("analyst/<name>/", pages.analyst, name="analyst"),
    path("runs/<run>/results/", pages.results, name="results"),
    path(
        "experiments/<name>/",
        showing(viewing.experiment_page, "experiment.html"),
        name="experiment",
    ),
    path("rate/<run>/<study>/<code>/", pages.rating, name="rating"),
    path("files/<name>/<path:relative>", downloads.one, name="file"),
    path("archives/<name>.zip", downloads.archive, name="archive"),
    path("api/runs/<run>/town/", showing(viewing.town_layout), name="town_layout"),
    path("api/runs/<run>/status/", showing(viewing.town_status), name="town_status"),
    path("api/runs/<run>/span/", showing(viewing.town_span), name="town_span"),
    path(
        "api/runs/<run>/dashboard/course/",
        showing(viewing.dashboard_course),
        name="dashboard_course",
    ),
    path(
        "api/runs/<run>/dashboard/moment/",
        showing(viewing.dashboard_moment),
        name="dashboard_moment",
    ),
    path("api/runs/<run>/perception/", showing(viewing.perception_view), name="perception_view"),
    path(
        "api/runs/<run>/perception/pair/", showing(viewing.perception_pair), name="perception_pair"
    ),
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
