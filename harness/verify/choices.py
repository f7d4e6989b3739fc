"""Finding where SQL leaves a choice to the engine, and rewriting a query to choose differently."""

from collections.abc import Iterator
from datetime import datetime
from itertools import product

from sqlglot import exp

from harness.sql import dialect
from harness.sql.dialect import called
from harness.verify import shapes
from harness.verify.lists import COLLECTORS

BY_POSITION = ("row_number", "ntile", "lag", "lead", "first_value", "last_value")
ROUNDINGS = ("round", "bround", "ceil", "ceiling", "format_number")
SUMS = ("sum", "avg", "stddev", "stddev_pop", "stddev_samp", "variance", "var_pop", "var_samp")
USUAL_BINS = 10_000

Clock = tuple[datetime, datetime]  # the server's time before and after a query


def tie_breaks(query: exp.Expr) -> list[exp.Expr]:
    """Find the windows and inner LIMITs whose result depends on the order of tied rows."""

    def depends(node: exp.Expr) -> bool:
        if isinstance(node, exp.Window) and node.arg_key != "windows":
            counts_rows = any(x.text("kind").lower() == "rows" for x in _frames(node))
            return counts_rows or bool(shapes.calls(node.this, *BY_POSITION, *COLLECTORS))
        return node is not query and isinstance(node, exp.Select) and bool(node.args.get("limit"))

    return list(filter(depends, query.walk()))


def with_ties_broken(query: exp.Expr, seed: int) -> exp.Expr:
    """Order tied rows by a hash. An even seed and the next one give opposite orders."""
    query = query.copy()
    for place in tie_breaks(query):
        select = place if isinstance(place, exp.Select) else place.find_ancestor(exp.Select)
        assert select
        if isinstance(place, exp.Window):
            spell_out(place)
            keys = list(place.args["order"].expressions) if place.args.get("order") else []
        else:
            keys = dialect.sort_keys(place)
        parts = [exp.Literal.number(seed // 2), *_identity(select, place)]
        key = exp.Ordered(this=exp.Anonymous(this="tie_break", expressions=parts), desc=seed % 2)
        if isinstance(place, exp.Window) and not keys and not place.args.get("spec"):
            sides = {"start_side": "PRECEDING", "end_side": "FOLLOWING"}
            whole = exp.WindowSpec(kind="ROWS", start="UNBOUNDED", end="UNBOUNDED", **sides)
            place.set("spec", None if called(place.this) in BY_POSITION[:4] else whole)
        place.set("order", exp.Order(expressions=[*keys, key]))
        for name in ("sort", "cluster", "distribute") if place is select else ():
            place.set(name, None)
    return query


def spell_out(window: exp.Expr) -> None:
    """Put the definition of a named window in the place of its name."""
    select = window.find_ancestor(exp.Select)
    named = {x.name.lower(): x for x in (select and select.args.get("windows")) or []}
    while base := named.get(window.text("alias").lower()):
        parts = base.copy().args
        window.set("alias", parts.get("alias"))
        for name in ("partition_by", "order", "spec"):
            window.set(name, window.args.get(name) or parts.get(name))


def reads_clock(query: exp.Expr) -> bool:
    return any(map(_is_clock, query.walk()))


def at_time(query: exp.Expr, moment: datetime) -> exp.Expr:
    def fixed(node: exp.Expr) -> exp.Expr:
        if not _is_clock(node):
            return node
        now = exp.cast(exp.Literal.string(str(moment)), "timestamp")
        if called(node) == "unix_timestamp":
            return exp.Anonymous(this="unix_timestamp", expressions=[now])
        return exp.cast(now, "date") if called(node) == "current_date" else now

    return query.transform(fixed)


def extremes(query: exp.Expr) -> Iterator[exp.Expr]:
    """Yield copies of the query with each inexact value at its lower or upper bound."""
    count = len(_inexact(query))
    # Also move each value against all the others, to bound a difference or a ratio.
    patterns = [[sign] * count for sign in (-1, 1)] + [
        [sign if at == one else -sign for at in range(count)]
        for one, sign in product(range(count if 1 < count <= 4 else 0), (-1, 1))
    ]
    for signs in dict.fromkeys(map(tuple, patterns if count else [])):
        copy = query.copy()
        for node, sign in reversed(list(zip(_inexact(copy), signs, strict=True))):
            node.replace(_at_bound(node.copy(), sign))
        yield copy


def chance(query: exp.Expr) -> list[exp.Expr]:
    """Find the calls of rand() and the TABLESAMPLE clauses that decide which rows are returned."""
    shown = [id(each) for each in _inexact(query)]
    sorting = [id(x) for key in dialect.sort_keys(query) for x in key.walk()]
    random = [*shapes.calls(query, "rand", "uuid"), *query.find_all(exp.TableSample)]
    return [
        node
        for node in random
        if id(node) not in shown + sorting and not node.find_ancestor(exp.Distribute, exp.Sort)
    ]


def unsampled(query: exp.Expr) -> exp.Expr | None:
    """Return the query without its sampling, if its answer is a subset of that query's rows."""
    query = query.copy()
    where = query.args.get("where")
    for node in chance(query):
        tests = shapes.conjuncts(where.this) if where else []
        test = next((x for x in tests if node in x.walk()), None)
        if node.find_ancestor(exp.Select) is not query or not shapes.is_row_by_row(query):
            return None
        if isinstance(node, exp.TableSample):
            node.pop()
        elif test:
            test.replace(exp.true())
        else:
            return None
    return query


def _inexact(query: exp.Expr) -> list[exp.Expr]:
    def is_inexact(node: exp.Expr) -> bool:
        if called(node) == "rand":  # only a selected value, which decides no rows
            is_selected = any(shapes.is_within(node, x) for x in query.expressions)
            return is_selected and shapes.is_row_by_row(query)
        if not shapes.is_aggregate(node):
            return False
        return called(node) == "percentile_approx" or (called(node) in SUMS and _is_rounded(node))

    return list(filter(is_inexact, query.walk()))


def _is_rounded(node: exp.Expr) -> bool:
    """Tell whether a sum is rounded, which can magnify its dependence on the order of rows."""
    parent = node.parent
    if not parent or isinstance(parent, exp.Select):
        return False
    rounds = called(parent) in ROUNDINGS or isinstance(parent, exp.Cast | exp.Floor)
    return rounds or _is_rounded(parent)


def _at_bound(node: exp.Expr, sign: int) -> exp.Expr:
    if called(node) == "rand":
        return dialect.parse("0e0" if sign < 0 else "0.9999999999999999e0")
    if called(node) in SUMS:
        return exp.Anonymous(this="nudge", expressions=[node, exp.Literal.number(sign)])
    value, share, *bins = map(dialect.write, node.expressions)
    if called(node.expressions[1]) == "array":
        parts = [
            f"percentile_approx({', '.join([value, dialect.write(x), *bins])})"
            for x in node.expressions[1].expressions
        ]
        bounds = [_at_bound(dialect.parse(x), sign) for x in parts]
        return exp.Anonymous(this="array", expressions=bounds)
    # With more values than bins, Hive merges bins, and may be a few bins off in rank and width.
    count = bins[0] if bins else USUAL_BINS
    shifted = f"least(greatest({share} + {sign} * (0.001e0 + 3e0 / {count}), 1e-9), 1e0 - 1e-9)"
    slack = f"{sign} * 2e0 * (max({value}) - min({value})) / {count}"
    low, high = f"min({value})", f"max({value})"
    rough = f"percentile_approx({value}, {shifted}, {count}) + {slack}"
    inside = f"least(greatest({rough}, {low}), {high})"
    return dialect.parse(f"if(count(DISTINCT {value}) > {count}, {inside}, {dialect.write(node)})")


def _is_clock(node: exp.Expr) -> bool:
    name = called(node)
    is_bare = name == "unix_timestamp" and not node.expressions
    return is_bare or name in ("current_date", "current_timestamp")


def _frames(window: exp.Expr) -> list[exp.Expr]:
    select = window.find_ancestor(exp.Select)
    named = select.args.get("windows") or [] if select and window.args.get("alias") else []
    frames = [x.args["spec"] for x in [window, *named] if x.args.get("spec")]
    return [x for x in frames if {x.text("start").upper(), x.text("end").upper()} != {"UNBOUNDED"}]


def _identity(select: exp.Expr, place: exp.Expr) -> list[exp.Expr]:
    """Return the expressions that distinguish the rows of a SELECT."""
    if group := select.args.get("group"):
        return [
            x.copy()
            for key in group.expressions
            for x in (key.expressions if isinstance(key, exp.Rollup | exp.Cube) else [key])
        ]
    if select.args.get("distinct") and place is select and not select.is_star:
        return [each.unalias().copy() for each in select.expressions]
    return [exp.Star()]
