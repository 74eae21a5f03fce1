"""The dashboard: its page, the course of the whole run, and one moment of it."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from netcog.engine.acts import POLICY_LABEL
from netcog_web import catalog
from netcog_web.views.dashboard.digest import digested
from netcog_web.views.spreading import calendar_of

# The measures are imported on first use, so that NetworkX does not delay the town's page.


@require_safe
def page(request: HttpRequest, run: str) -> HttpResponse:
    with digested(run) as (file, digest):
        step = catalog.step_of(file, request.GET.get("step"))
    context = {
        "entry": catalog.find(run, "run"),
        "tab": "dashboard",
        "first_step": step,
        "calendar": calendar_of(digest.town),
        "someone": digest.town.roster[0],
    }
    return render(request, "dashboard.html", context)


@require_safe
def course_data(request: HttpRequest, run: str) -> HttpResponse:
    from netcog_web.views.dashboard.measures import course_of, perceived_in_waves

    with digested(run) as (file, digest):
        course = course_of(file, digest)
        has_stances = POLICY_LABEL in digest.stories
    waves = perceived_in_waves(catalog.find(run, "run")) if has_stances else {"waves": []}
    return JsonResponse(course | waves)


@require_safe
def moment_data(request: HttpRequest, run: str) -> HttpResponse:
    from netcog_web.views.dashboard.measures import moment_of

    with digested(run) as (file, digest):
        step = catalog.step_of(file, request.GET.get("step"))
        return JsonResponse(moment_of(file, digest, step))


urlpatterns = [
    path("runs/<run>/dashboard/", page, name="dashboard"),
    path("api/runs/<run>/dashboard/course/", course_data, name="dashboard_course"),
    path("api/runs/<run>/dashboard/moment/", moment_data, name="dashboard_moment"),
]
