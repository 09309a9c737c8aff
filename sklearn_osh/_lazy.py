"""Attributes that are computed when first read."""

from collections.abc import Callable
from typing import Any


class lazy[Value]:
    """`functools.cached_property`, but threads that race to compute it all get the same object."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute = compute

    def __get__(self, instance: Any, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        return vars(instance).setdefault(self.compute.__name__, self.compute(instance))
