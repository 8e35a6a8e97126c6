"""`functools.cached_property` for objects in threads: until Python 3.12, all share its one lock."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class once(Generic[Value]):
    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute

    def __get__(self, instance: object, owner: type) -> Value:
        value = vars(instance)[self._compute.__name__] = self._compute(instance)
        return value
