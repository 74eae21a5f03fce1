"""The chat with the analyst."""

from netcog.store.storage import Storage
from netcog.viewing import catalog, interviews
from netcog.viewing.query import Json
from netcog_analysis.base.errors import NetcogError

_EXCHANGES_SHOWN = 30


def analyst_page(name: str, question: str | None) -> Json:
    from netcog.analyst import inquiry, transcript

    entry, storage, problem = catalog.find(name, "run", "experiment"), Storage.at(), ""
    if question is not None:
        try:
            exchange = inquiry.inquire(
                storage, name, question, interviews.factory(), follows_on=True
            )
            problem = "" if exchange.results else exchange.problem
        except NetcogError as error:
            problem = str(error)
    mind = interviews.factory().choices.mind or ""
    return {
        "entry": entry,
        "tab": "analyst",
        "mind": mind if mind.startswith("openai:") else "",
        "exchanges": transcript.read_exchanges(storage.inquiries_of(name))[::-1][:_EXCHANGES_SHOWN],
        "caution": transcript.CAUTION,
        "longest": inquiry.LONGEST_QUESTION,
        "question": question if problem else "",
        "problem": problem,
    }
