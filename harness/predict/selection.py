"""The files and blocks of an arrangement that an engine cannot skip, given what it may use."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from harness.predict.arrangement import Arrangement
from harness.predict.ranks import RankedSample, Ranks
from harness.predict.sample import Mask, Numbers
from harness.predict.scans import Condition
from harness.predict.skipping import Skipping

BLOOM_FALSE_POSITIVES = 0.05


def position_test(condition: Condition) -> str | None:
    """Return a test that places the condition's constant among the values, if no row has it."""
    constant = condition.lowest or next(iter(condition.values), None)
    return f"`{condition.column}` < {constant}" if condition.column and constant else None


class Matches:
    """The sample's rows and values that pass each condition. An untestable one passes all."""

    def __init__(self, ranked: RankedSample) -> None:
        self._ranked = ranked
        self.values, self.share = cache(self._values), cache(self._share)

    def rows(self, conditions: Iterable[Condition]) -> Mask:
        passed = np.ones(self._ranked.size, bool)
        for condition in conditions:
            passed &= self._ranked.sample.passed.get(condition.sql, True)
        return passed

    def _share(self, conditions: tuple[Condition, ...]) -> float:
        return float(self.rows(conditions).mean())

    def _values(self, condition: Condition) -> Numbers:
        """Count the column's distinct values that pass, up to each rank."""
        column, sample = self._ranked[str(condition.column)], self._ranked.sample
        passes = np.zeros(column.null + 1, bool)
        passes[column.ranks[self.rows([condition])]] = True
        below = sample.passed.get(position_test(condition) or "")
        if not passes.any() and below is not None and sample.share < 1:
            # The value is probably in the rest of the table, and its neighbour stands for it.
            passes[column.ranks[below].max(initial=0)] = True
        return np.concatenate([[0], np.cumsum(passes)])

    def overlap(self, condition: Condition, least: Ranks, greatest: Ranks) -> Mask:
        """Tell for each range of ranks whether a value in it could pass."""
        counts = self.values(condition)
        return counts[greatest + 1] > counts[np.minimum(least, greatest + 1)]

    def wants_null(self, condition: Condition) -> bool:
        counts = self.values(condition)
        return bool(counts[-1] > counts[-2])


class SelectedFiles(NamedTuple):
    files: Mask  # of the arrangement's
    copies: float  # the number of real files that each stands for


class Selector:
    def __init__(self, arrangement: Arrangement, matches: Matches) -> None:
        self._arrangement, self._matches = arrangement, matches
        self._holding, self.files = cache(self._blocks_holding), cache(self._files)

    def groups(self, skipping: Skipping, firsts: Numbers) -> Mask:
        """Tell which groups of blocks are read. `firsts` has the first block of each."""
        arrangement, matches = self._arrangement, self._matches
        selected = self.files(skipping.partitions, skipping.buckets).files
        selected = selected[arrangement.blocks.file[firsts]]
        for condition in filter(self._is_testable, skipping.statistics):
            least, greatest = arrangement.ranges(str(condition.column))
            ranges = np.minimum.reduceat(least, firsts), np.maximum.reduceat(greatest, firsts)
            possible = matches.overlap(condition, *ranges)
            if matches.wants_null(condition):
                possible |= np.logical_or.reduceat(self._holding((condition,)), firsts)
            selected &= possible
        for condition in filter(self._is_testable, skipping.bloom_filters):
            selected &= self._pass_bloom_filter(condition, selected, firsts)
        return selected

    def _files(
        self, partitions: tuple[Condition, ...], buckets: tuple[Condition, ...]
    ) -> SelectedFiles:
        arrangement = self._arrangement
        selected = np.ones(len(arrangement.starts), bool)
        for conditions in filter(None, (partitions, buckets)):
            holding = self._holding(conditions)
            found = np.zeros_like(selected)
            found[arrangement.blocks.file[holding]] = True
            if not found.any() and arrangement.ranked.share < 1:  # take a typical partition
                middle = np.argsort(arrangement.sizes)[len(found) // 2]
                found[middle : middle + max(1, round(len(found) / arrangement.partitions))] = True
            selected &= found
        named = {each.column for each in partitions if each.values}
        is_exact = named >= set(arrangement.placement.keys)
        unseen = arrangement.unseen_partitions if is_exact else 1
        return SelectedFiles(selected, arrangement.copies / unseen)

    def _blocks_holding(self, conditions: tuple[Condition, ...]) -> Mask:
        return self._arrangement.blocks_with(self._matches.rows(conditions))

    def _pass_bloom_filter(self, condition: Condition, possible: Mask, firsts: Numbers) -> Mask:
        """A real group has more rows than the sample shows of it, so more groups hold a value."""
        holding = np.logical_or.reduceat(self._holding((condition,)), firsts) & possible
        blocks, share = self._arrangement.blocks, holding.sum() / max(1, possible.sum())
        shown = min(1.0, self._arrangement.ranked.size / float(blocks.sizes.sum()))
        missed = 1 - (1 - share) ** (1 / shown - 1) * (1 - BLOOM_FALSE_POSITIVES)
        return holding | (np.diff((np.cumsum(possible) * missed).astype(int), prepend=0) > 0)

    def _is_testable(self, condition: Condition) -> bool:
        return bool(condition.column) and condition.sql in self._arrangement.ranked.sample.passed
