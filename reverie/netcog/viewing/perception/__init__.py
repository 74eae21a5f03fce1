"""Perceived against true: the page, and the data that it asks for as the address changes."""

from netcog.viewing import catalog
from netcog.viewing.query import Json, Query

# The scoring modules are imported on first use, so that SciPy does not delay the town's page.


def perception_page(run: str, query: Query) -> Json:
    from netcog.viewing.perception.view import view_of

    entry = catalog.find(run, "run", "survey")
    view = view_of(entry, query) if entry.waves else None
    return {"entry": entry, "tab": "perception", "view": view}


def perception_view(run: str, query: Query) -> Json:
    from netcog.viewing.perception.view import view_of

    return view_of(catalog.find(run, "run", "survey"), query)


def perception_pair(run: str, query: Query) -> Json:
    from netcog.viewing.perception.pair import explanation_of

    return explanation_of(catalog.find(run, "run", "survey"), query)
