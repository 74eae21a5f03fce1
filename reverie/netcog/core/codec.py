"""Typed data to and from JSON."""

from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")

_adapter_of = cache(TypeAdapter)


def codec_of(kind: Any) -> TypeAdapter[Any]:
    return _adapter_of(kind)


def encode(value: object) -> bytes:
    return codec_of(type(value)).dump_json(value)


def decode(kind: type[T], data: str | bytes) -> T:
    value: T = codec_of(kind).validate_json(data)
    return value
