"""Stored data in words, for the pages that show a protocol or an event."""


def label(key: str) -> str:
    return key.replace("_", " ").capitalize()


def lines(value: object) -> list[str]:
    """A line for each table in a list of them. Anything else is one line."""
    if isinstance(value, list) and any(isinstance(one, dict) for one in value):
        return list(map(_phrase, value))
    return [_phrase(value)]


def _phrase(value: object) -> str:
    if isinstance(value, dict):
        given = {key: one for key, one in value.items() if one not in (None, "", [], {})}
        return "; ".join(f"{key.replace('_', ' ')}: {_phrase(one)}" for key, one in given.items())
    if isinstance(value, list):
        return ", ".join(f"({_phrase(x)})" if isinstance(x, dict) else _phrase(x) for x in value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else str(value)
