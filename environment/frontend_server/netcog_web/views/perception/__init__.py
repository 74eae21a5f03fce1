"""Perceived against true: the page, and the data that it asks for as the address changes."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from netcog_web import catalog

# The scoring modules are imported on first use, so that SciPy does not delay the town's page.


@require_safe
def page(request: HttpRequest, run: str) -> HttpResponse:
    from netcog_web.views.perception.view import view_of

    entry = catalog.find(run, "run", "survey")
    view = view_of(entry, request.GET) if entry.waves else None
    return render(request, "perception.html", {"entry": entry, "tab": "perception", "view": view})


@require_safe
def view_data(request: HttpRequest, run: str) -> HttpResponse:
    from netcog_web.views.perception.view import view_of

    return JsonResponse(view_of(catalog.find(run, "run", "survey"), request.GET))


@require_safe
def pair_data(request: HttpRequest, run: str) -> HttpResponse:
    from netcog_web.views.perception.why import explanation_of

    return JsonResponse(explanation_of(catalog.find(run, "run", "survey"), request.GET))


urlpatterns = [
    path("runs/<run>/perception/", page, name="perception"),
    path("api/runs/<run>/perception/", view_data, name="perception_view"),
    path("api/runs/<run>/perception/pair/", pair_data, name="perception_pair"),
]
