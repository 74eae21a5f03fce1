"""Smallville's page addresses, which lead to the matching views."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from netcog.store.activity import activity_in
from netcog.store.storage import RUN_FILE
from netcog_web import catalog

_STEPS_A_SECOND = {"1": 2, "2": 4, "3": 8, "4": 15, "5": 30, "6": 60}


def simulator_home(request: HttpRequest) -> HttpResponse:
    """A run that is being stepped; or else the one that was last."""

    def liveliness(entry: catalog.Entry) -> tuple[bool, float]:
        activity = activity_in(entry.folder)
        changed = activity.at or (entry.folder / RUN_FILE).stat().st_mtime
        return activity.state != "stopped", changed

    runs = [entry for entry in catalog.entries() if entry.kind == "run"]
    return redirect("town", max(runs, key=liveliness).name) if runs else redirect("home")


def replay(request: HttpRequest, run: str, step: str) -> HttpResponse:
    return redirect(reverse("town", args=[run], query={"step": step, "play": 1}))


def demo(request: HttpRequest, run: str, step: str, speed: str) -> HttpResponse:
    if speed not in _STEPS_A_SECOND:
        raise Http404(f"There is no speed {speed}. Choose one from 1 to 6.")
    query = {"step": step, "play": 1, "speed": _STEPS_A_SECOND[speed]}
    return redirect(reverse("town", args=[run], query=query))


def persona_state(request: HttpRequest, run: str, step: str, name: str) -> HttpResponse:
    return redirect(reverse("agent", args=[run], query={"name": name, "step": step}))
