"""How a stored record gains a field without changing what it wrote before."""

from operator import not_
from typing import Annotated, TypeVar

from pydantic import Field

T = TypeVar("T")

Added = Annotated[T, Field(exclude_if=not_)]
"""A field that is left out while it is empty, false or 0, which must be its default.

The state hash covers the state's JSON. So every new field of the state must be marked so, or
the hashes of all stored runs would change.
"""
