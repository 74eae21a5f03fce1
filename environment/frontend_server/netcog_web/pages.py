"""Each address's response: a template or JSON, filled by `netcog.viewing`."""

from collections.abc import Callable
from functools import cache
from inspect import signature
from pathlib import Path
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe

from netcog import viewing

_takes_a_form = require_http_methods(["GET", "HEAD", "POST"])


def showing(
    data_of: Callable[..., dict[str, Any]], template: str = ""
) -> Callable[..., HttpResponse]:
    """A view that only reads. Without a template, it answers with JSON."""
    takes_query = "query" in signature(data_of).parameters

    @require_safe
    def view(request: HttpRequest, **parts: Any) -> HttpResponse:
        data = data_of(**parts, query=request.GET) if takes_query else data_of(**parts)
        return render(request, template, data) if template else JsonResponse(data)

    return view


@require_safe
def town(request: HttpRequest, run: str) -> HttpResponse:
    if viewing.find(run, "run", "survey").kind == "survey":
        return redirect("results", run)
    data = viewing.town_page(run, request.GET)
    if data["is_model"]:  # It has no map to show.
        return redirect("feeds" if data["entry"].has_feeds else "dashboard", run)
    return render(request, "town.html", data | {"modules": _modules()})


@_takes_a_form
def agent(request: HttpRequest, run: str) -> HttpResponse:
    question = request.POST.get("question", "") if request.method == "POST" else None
    return render(request, "agent.html", viewing.agent_page(run, request.GET, question))


@_takes_a_form
def analyst(request: HttpRequest, name: str) -> HttpResponse:
    question = request.POST.get("question", "") if request.method == "POST" else None
    data = viewing.analyst_page(name, question)
    if question is not None and not data["problem"]:  # So that reloading does not ask again.
        return redirect("analyst", name)
    frame = "run_base.html" if data["entry"].kind == "run" else "base.html"
    return render(request, "analyst.html", data | {"frame": frame})


@_takes_a_form
def results(request: HttpRequest, run: str) -> HttpResponse:
    if request.method == "POST":
        viewing.analyse(run)
        return redirect("results", run)
    return render(request, "results.html", viewing.results_page(run))


@_takes_a_form
def rating(request: HttpRequest, run: str, study: str, code: str) -> HttpResponse:
    form = request.POST if request.method == "POST" else None
    data = viewing.rating_page(run, study, code, request.GET, form)
    if data["is_stored"]:
        return redirect(reverse("rating", args=[run, study, code], query={"rater": data["rater"]}))
    return render(request, "rating.html", data, status=422 if data["problem"] else 200)


@cache
def _modules() -> list[str]:
    """The town's scripts. The page names them all, so that the browser fetches them together."""
    static = Path(__file__).parent / "static"
    patterns = ("dom.js", "lenses.js", "tabs.js", "symbols.js", "town/*.js", "art/**/*.js")
    paths = (path for pattern in patterns for path in sorted(static.glob(f"js/{pattern}")))
    return [path.relative_to(static).as_posix() for path in paths]
