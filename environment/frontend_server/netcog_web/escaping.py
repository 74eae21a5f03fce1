"""Control characters in users' and models' text are shown spelt out, as in the terminal."""

import json
import re
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse

from netcog_analysis.base.output import escape_controls

View = Callable[[HttpRequest], HttpResponseBase]

# An escaped backslash is matched too, so that the letters after it are not taken for an escape.
_JSON_ESCAPE = re.compile(r"\\(?:u00[0-9a-f]{2}|[bf\\])")


def escaping_controls(get_response: View) -> View:
    def respond(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if isinstance(response, JsonResponse):
            response.content = _JSON_ESCAPE.sub(_in_json, response.content.decode())
        elif isinstance(response, HttpResponse) and "html" in response.get("Content-Type", ""):
            response.content = escape_controls(response.content.decode())
        else:
            return response
        response["Content-Length"] = len(response.content)
        return response

    return respond


def _in_json(escape: re.Match[str]) -> str:
    return json.dumps(escape_controls(json.loads(f'"{escape[0]}"')))[1:-1]
