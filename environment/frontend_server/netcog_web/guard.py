"""What every request passes: the host check, the token, and errors as pages that help."""

import os
from collections.abc import Callable
from ipaddress import ip_address

from django.core.exceptions import DisallowedHost
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.http import url_has_allowed_host_and_scheme

from netcog import NetcogError
from netcog.viewing import NotFoundError

_COOKIE = "netcog_pass"
_SHORTEST_TOKEN = 16
_POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)
_NEEDS_TOKEN = (
    "An interview can spend money, so serving beyond loopback needs a token of "
    f"{_SHORTEST_TOKEN} characters or more. Set NETCOG_TOKEN, for example to the output of: "
    'python -c "import secrets; print(secrets.token_urlsafe())"'
)


def is_loopback(address: str) -> bool:
    try:
        return address == "localhost" or ip_address(address.strip("[]")).is_loopback
    except ValueError:
        return False


def check_may_serve(address: str) -> None:
    if (_token() or not is_loopback(address)) and len(_token()) < _SHORTEST_TOKEN:
        raise NetcogError(_NEEDS_TOKEN)


def _token() -> str:
    return os.environ.get("NETCOG_TOKEN", "").strip()


def _pass() -> str:
    """The cookie's value. It is a hash, so that the token itself is in no cookie."""
    return salted_hmac(_COOKIE, "pass", secret=_token(), algorithm="sha256").hexdigest()


def problem(request: HttpRequest, status: int, title: str, text: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"error": text}, status=status)
    return render(request, "problem.html", {"title": title, "text": text}, status=status)


class Guard:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = _refusal(request) or self._get_response(request)
        response.setdefault("Content-Security-Policy", _POLICY)
        response.setdefault("Cache-Control", "no-cache")
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, Http404 | NotFoundError):
            return problem(request, 404, "Not found", str(error) or "There is no such file.")
        if isinstance(error, NetcogError):
            return problem(request, 422, "This cannot be shown", str(error))
        return None


def _refusal(request: HttpRequest) -> HttpResponseBase | None:
    try:
        request.get_host()
    except DisallowedHost:
        text = (
            "This site does not go by that name. Add it with --allow-host or NETCOG_ALLOWED_HOSTS."
        )
        return HttpResponse(text, "text/plain", status=400)
    if not _token():
        # Whatever server was put in front, and whatever address it was given.
        is_local = is_loopback(request.META.get("REMOTE_ADDR", ""))
        return None if is_local else HttpResponse(_NEEDS_TOKEN, "text/plain", status=403)
    # A sheet's address is its own secret. The token would also show a rater the conditions.
    is_open = request.path == reverse("sign_in") or request.path.startswith(("/static/", "/rate/"))
    if is_open or constant_time_compare(request.COOKIES.get(_COOKIE, ""), _pass()):
        return None
    if request.path.startswith("/api/"):
        return problem(request, 403, "Not signed in", "Reload the page, and give the token.")
    return redirect(reverse("sign_in", query={"next": request.get_full_path()}))


def sign_in(request: HttpRequest) -> HttpResponse:
    """Take the token by a form. In an address, it would be left in logs and histories."""
    is_tried = request.method == "POST"
    if _token() and not constant_time_compare(request.POST.get("token", "").strip(), _token()):
        return render(
            request, "sign_in.html", {"is_wrong": is_tried}, status=403 if is_tried else 200
        )
    onward = request.GET.get("next", "/")
    is_ours = onward.startswith("/") and url_has_allowed_host_and_scheme(onward, None)
    response = redirect(onward if is_ours else "/")
    response.set_cookie(_COOKIE, _pass(), httponly=True, samesite="Lax")
    return response


def no_such_page(request: HttpRequest, exception: Exception) -> HttpResponse:
    return problem(request, 404, "Not found", "There is no page at this address.")
