"""Choosing the rewrites of a scan's conditions that help in one layout."""

from collections.abc import Sequence

from sqlglot import exp

from harness.predict import scans
from harness.predict.reasons import ScannedTable
from harness.predict.rewrites import implied, ranges
from harness.predict.scans import Condition
from harness.predict.skipping import Skipping
from harness.sql import comparisons, dialect


def rewrites(conditions: Sequence[Condition], table: ScannedTable) -> dict[Condition, exp.Expr]:
    skips = table.skipping(*conditions)
    given = {each: dialect.parse(each.sql) for each in conditions}
    forms = {each: _plainer(each, node, table) for each, node in given.items()}
    if skips.discarding and any(_alone(each, table).statistics for each in forms.values()):
        hiding = (x for x in conditions if table.stored(x).condition in skips.discarding)
        forms |= {each: _hidden(table.stored(each).node, table) for each in hiding}
    pruned = {column for each in skips.partitions for column in each.columns}
    keys = [x for x in table.definition.derived if x.name in table.storage.keyed_columns]
    for each in conditions:
        node, types = table.stored(each).node, table.definition.types
        added = (implied.on_key(node, key, types) for key in keys if key.name not in pruned)
        if more := [x for x in added if x and _alone(x, table).partitions]:
            forms[each] = exp.and_(
                *(y for x in (forms[each], *more) for y in comparisons.operands(x))
            )
    return {each: node for each, node in forms.items() if node != given[each]}


def _plainer(condition: Condition, node: exp.Expr, table: ScannedTable) -> exp.Expr:
    """Return the condition on bare columns, if the engine gains by that."""
    stored = table.stored(condition).node
    if (new := ranges.on_bare_columns(stored, table.definition.types)) == stored:
        return node
    before, after = (_uses(_alone(each, table)) for each in (node, new))
    return new if after > before else node


def _hidden(node: exp.Expr, table: ScannedTable) -> exp.Expr:
    """Wrap the columns that the engine cannot test. Hive would simplify a cast or an IF away."""
    rules, types = table.format_rules, table.definition.types

    def wrapped(each: exp.Expr) -> exp.Expr:
        if not (rules and isinstance(each, exp.Column)):
            return each
        is_harmful = comparisons.kind(types.get(each.name, "")) in rules.discarding_types
        return (
            exp.Anonymous(this="greatest", expressions=[each.copy(), each.copy()])
            if is_harmful
            else each
        )

    return node.transform(wrapped)


def _alone(node: exp.Expr, table: ScannedTable) -> Skipping:
    types = table.definition.types
    return table.skipping(*(scans.condition(each, types) for each in comparisons.operands(node)))


def _uses(skips: Skipping) -> list[bool]:
    return list(map(bool, (skips.partitions, skips.buckets, skips.statistics)))
