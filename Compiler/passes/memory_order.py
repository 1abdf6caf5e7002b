"""Which earlier loads and stores each one in a straight run of code must follow."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable

from Compiler.passes.addresses import Form

Join = Callable[[list[int]], int]  # makes one node that follows all the given ones


class RegionOrder:
    """Accesses at known distances from one base conflict only where they overlap. Any other conflicts with all."""

    def __init__(self, join: Join) -> None:
        self._join = join
        self._base: dict[int, int] | None = None
        self._fence: list[int] = []  # the latest store that conflicts with everything
        self._stores: list[int] = []
        self._accesses: list[int] = []
        self._stray_loads: list[int] = []
        self._clear_cells()

    def _clear_cells(self) -> None:
        # Intervals from each start to the next, with the latest store and then the loads since.
        self._starts: list[float] = [float("-inf")]
        self._cells: list[tuple[list[int], list[int]]] = [([], [])]

    def _split(self, offset: int) -> int:
        place = bisect_right(self._starts, offset)
        if self._starts[place - 1] == offset:
            return place - 1
        store, loads = self._cells[place - 1]
        self._starts.insert(place, offset)
        self._cells.insert(place, (store, list(self._merged(loads))))
        return place

    def _merged(self, nodes: list[int]) -> list[int]:
        """Keeps the number of edges linear."""
        if len(nodes) > 1:
            nodes[:] = [self._join(nodes[:])]
        return nodes

    def before(self, is_store: bool, address: Form | None, size: int) -> tuple[list[int], Callable[[int], None]]:
        """The nodes that an access must follow, and a function that records it once it has a node."""
        if address is not None and self._base is None:
            self._base = address.terms
        if address is not None and address.terms == self._base:
            return self._known(is_store, address.constant, size)
        if not is_store:
            return self._fence + self._merged(self._stores), self._record_stray_load

        def record_fence(node: int) -> None:
            self._base, self._fence = None, [node]
            self._stores, self._accesses, self._stray_loads = [], [], []
            self._clear_cells()

        return self._fence + self._accesses, record_fence

    def _record_stray_load(self, node: int) -> None:
        self._stray_loads.append(node)
        self._accesses.append(node)

    def _known(self, is_store: bool, offset: int, size: int) -> tuple[list[int], Callable[[int], None]]:
        first, end = self._split(offset), self._split(offset + size)
        earlier = self._fence + (self._merged(self._stray_loads) if is_store else [])
        for store, loads in self._cells[first:end]:
            earlier += store + loads if is_store else store

        def record(node: int) -> None:
            self._accesses.append(node)
            if is_store:
                self._stores.append(node)
                self._starts[first:end], self._cells[first:end] = [offset], [([node], [])]
            else:
                for _, loads in self._cells[first:end]:
                    loads.append(node)

        return earlier, record
