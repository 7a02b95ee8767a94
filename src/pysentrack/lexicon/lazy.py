"""A mapping that computes some of its values only when they are first looked up."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Generic, TypeVar

Key = TypeVar("Key")
Item = TypeVar("Item")


class Deferred(Generic[Item]):
    """A value that is computed once, on first use."""

    def __init__(self, compute: Callable[[], Item]) -> None:
        self._compute = compute

    @cached_property
    def value(self) -> Item:
        return self._compute()


class LazyMap(Mapping[Key, Item]):
    """A mapping whose `stored` values may be Deferred. Listing, testing and copying its keys computes nothing.

    >>> squares = LazyMap({2: 4, 3: Deferred(lambda: 3 * 3)})
    >>> list(squares), squares[3]
    ([2, 3], 9)
    """

    def __init__(
        self, stored: Mapping[Key, Item | Deferred[Item]] | Iterable[tuple[Key, Item | Deferred[Item]]] = ()
    ) -> None:
        self.stored = dict(stored)

    def __getitem__(self, key: Key) -> Item:
        found = self.stored[key]
        return found.value if isinstance(found, Deferred) else found

    def __setitem__(self, key: Key, value: Item | Deferred[Item]) -> None:
        self.stored[key] = value

    def __contains__(self, key: object) -> bool:
        return key in self.stored

    def __iter__(self) -> Iterator[Key]:
        return iter(self.stored)

    def __len__(self) -> int:
        return len(self.stored)

    def __reduce__(self) -> tuple[object, ...]:
        """A worker process gets the computed values, since the functions that compute them cannot be pickled."""
        return LazyMap, (dict(self),)

    def copy(self) -> "LazyMap[Key, Item]":
        return LazyMap(self.stored)
