"""Perceived against true."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from netcog_web import catalog


def page(request: HttpRequest, run: str) -> HttpResponse:
    entry = catalog.find(run, "run", "survey")
    return render(request, "run_base.html", {"entry": entry, "tab": "perception"})


urlpatterns = [path("runs/<run>/perception/", page, name="perception")]
