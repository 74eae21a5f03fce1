"""The dashboard: its page, the course of the whole run, and one moment of it."""

from netcog.engine.acts import POLICY_LABEL
from netcog.viewing import catalog
from netcog.viewing.dashboard.digest import digested
from netcog.viewing.query import Json, Query
from netcog.viewing.spreading import calendar_of

# The measures are imported on first use, so that NetworkX does not delay the town's page.


def dashboard_page(run: str, query: Query) -> Json:
    with digested(run) as (file, digest):
        step = catalog.step_of(file, query.get("step"))
    return {
        "entry": catalog.find(run, "run"),
        "tab": "dashboard",
        "first_step": step,
        "calendar": calendar_of(digest.town),
        "someone": digest.town.roster[0],
    }


def dashboard_course(run: str) -> Json:
    from netcog.viewing.dashboard.measures import course_of, perceived_in_waves

    with digested(run) as (file, digest):
        course = course_of(file, digest)
        has_stances = POLICY_LABEL in digest.stories
    waves = perceived_in_waves(catalog.find(run, "run")) if has_stances else {"waves": []}
    return course | waves


def dashboard_moment(run: str, query: Query) -> Json:
    from netcog.viewing.dashboard.measures import moment_of

    with digested(run) as (file, digest):
        step = catalog.step_of(file, query.get("step"))
        return moment_of(file, digest, step)
