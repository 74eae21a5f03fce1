"""What a page asks for, and what it gets back."""

from typing import Any, Protocol

from netcog_analysis.base.errors import NetcogError

Json = dict[str, Any]


class Query(Protocol):
    """The part of an address after the question mark."""

    def get(self, key: str, /) -> str | None: ...

    def getlist(self, key: str, /) -> list[str]: ...


class NotFoundError(NetcogError):
    """The address names a run, a step or a person that does not exist."""
