"""A table row that compares the harness with a baseline and an aim."""

from perf import rig

HEADER = ["What", "Harness", "Baseline", "Ratio", "Aim", "Met"]


def faster(what: str, ours: float, theirs: float, aim: float) -> list[str]:
    ratio = theirs / ours
    return _row(what, ours, theirs, f"{ratio:.2f}× faster", f"{aim}×", ratio >= aim)


def at_most(what: str, ours: float, theirs: float, aim: float) -> list[str]:
    ratio = ours / theirs
    return _row(what, ours, theirs, f"{ratio:.2f}× as long", f"{aim}×", ratio <= aim)


def yes(holds: bool) -> str:
    return "yes" if holds else "no"


def _row(what: str, ours: float, theirs: float, ratio: str, aim: str, is_met: bool) -> list[str]:
    return [what, rig.shown(ours), rig.shown(theirs), ratio, aim, yes(is_met)]
