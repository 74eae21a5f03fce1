"""Smallville's page addresses, which lead to the matching views."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from netcog import viewing

_STEPS_A_SECOND = {"1": 2, "2": 4, "3": 8, "4": 15, "5": 30, "6": 60}


def simulator_home(request: HttpRequest) -> HttpResponse:
    run = viewing.liveliest_run()
    return redirect("town", run) if run else redirect("home")


def replay(request: HttpRequest, run: str, step: str) -> HttpResponse:
    return redirect(reverse("town", args=[run], query={"step": step, "play": 1}))


def demo(request: HttpRequest, run: str, step: str, speed: str) -> HttpResponse:
    if speed not in _STEPS_A_SECOND:
        raise Http404(f"There is no speed {speed}. Choose one from 1 to 6.")
    query = {"step": step, "play": 1, "speed": _STEPS_A_SECOND[speed]}
    return redirect(reverse("town", args=[run], query=query))


def persona_state(request: HttpRequest, run: str, step: str, name: str) -> HttpResponse:
    return redirect(reverse("agent", args=[run], query={"name": name, "step": step}))
