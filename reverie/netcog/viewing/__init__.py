"""The data of each page of the site, which reads storage through these names alone.

They are internal, like the addresses under `/api/`.
"""

from netcog.viewing.agent import agent_page
from netcog.viewing.analyst import analyst_page
from netcog.viewing.catalog import find
from netcog.viewing.dashboard import dashboard_course, dashboard_moment, dashboard_page
from netcog.viewing.feeds import feeds_page
from netcog.viewing.graph import graph_page
from netcog.viewing.home import home_page, liveliest_run
from netcog.viewing.log import log_page
from netcog.viewing.perception import perception_page, perception_pair, perception_view
from netcog.viewing.query import NotFoundError
from netcog.viewing.rating import rating_page
from netcog.viewing.results import analyse, experiment_page, results_page
from netcog.viewing.town import town_layout, town_page, town_span, town_status

__all__ = [
    "NotFoundError",
    "agent_page",
    "analyse",
    "analyst_page",
    "dashboard_course",
    "dashboard_moment",
    "dashboard_page",
    "experiment_page",
    "feeds_page",
    "find",
    "graph_page",
    "home_page",
    "liveliest_run",
    "log_page",
    "perception_page",
    "perception_pair",
    "perception_view",
    "rating_page",
    "results_page",
    "town_layout",
    "town_page",
    "town_span",
    "town_status",
]
