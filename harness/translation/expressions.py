"""Translating a parsed expression through the entries of `table.PROVED`."""

from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from functools import partial

from sqlglot import exp

from harness.sql import dialect
from harness.translation import types
from harness.translation.aggregates import AGGREGATES, Call
from harness.translation.casts import cast
from harness.translation.chars import apply, as_text, unpadded
from harness.translation.operators import COMPARISONS, for_comparing
from harness.translation.scope import Scope, SqlFeature
from harness.translation.table import NULL, Value, require, text
from harness.translation.types import BIGINT, BOOLEAN, DOUBLE, INT, STRING, UnprovedError

OPERATORS: dict[type[exp.Expr], str] = {
    **{exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/", exp.Mod: "%", exp.IntDiv: "DIV"},
    **{exp.EQ: "=", exp.NEQ: "<>", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="},
    **{exp.BitwiseAnd: "&", exp.BitwiseOr: "|", exp.BitwiseXor: "^", exp.NullSafeEQ: "<=>"},
    **{exp.DPipe: "||", exp.Like: "LIKE", exp.RegexpLike: "RLIKE"},
}
EXTRACTED = {"week": "weekofyear"}


def value(node: exp.Expr, scope: Scope) -> Value:
    found = _value(node, scope)
    found = apply("NOT", found) if node.args.get("negate") else found
    require(isinstance(found, Value), f"{dialect.called(node)}() beside other columns")
    return found


def values(nodes: Iterable[exp.Expr | None], scope: Scope) -> list[Value]:
    found = []
    for node in filter(None, nodes):
        is_star = isinstance(node, exp.Star)
        found += [each.value for each in scope.star()] if is_star else [value(node, scope)]
    return found


def ordering(key: Value, ordered: exp.Expr) -> str:
    direction = "DESC" if ordered.args.get("desc") else "ASC"
    nulls = "FIRST" if ordered.args.get("nulls_first") else "LAST"
    return f"{as_text(key)} {direction} NULLS {nulls}"


def only(node: exp.Expr, *known: str) -> None:
    """Refuse any other clause of the node, so that no clause is dropped silently."""
    for name, part in node.args.items():
        require(name in known or not part, f"{name.strip('_').upper()} in {node.key.upper()}")


def _value(node: exp.Expr, scope: Scope) -> Value:
    def of(*names: str) -> list[Value]:
        return values((node.args.get(name) for name in names), scope)

    if isinstance(node, exp.Like) and isinstance(node.expression, exp.Any | exp.All):
        return _like_several(node, scope)
    if name := OPERATORS.get(type(node)):
        if name in COMPARISONS:
            return apply(name, *_compared([node.this, node.expression], scope))
        return apply(name, *of("this", "expression"))
    match node:
        case exp.Paren():
            return value(node.this, scope)
        case exp.Column():
            return scope.find([part.name.lower() for part in node.parts])
        case exp.Literal():
            return text(node.name) if node.is_string else _number(node.name)
        case exp.Null():
            return NULL
        case exp.Boolean():
            return Value(str(node.this), BOOLEAN, node.this)
        case exp.Cast():
            require(not node.args.get("format"), "FORMAT in CAST")
            return cast(value(node.this, scope), types.named(node.to))
        case exp.And() | exp.Or():
            return apply(node.key.upper(), *values(node.flatten(), scope))
        case exp.Not():
            return apply("NOT", *of("this"))
        case exp.Neg():
            return apply("negative", *of("this"))
        case exp.Is() if isinstance(node.expression, exp.Null):
            return apply("isnull", *of("this"))
        case exp.Is():
            return apply("<=>", *of("this", "expression"))
        case exp.NullSafeNEQ():
            return apply("NOT", apply("<=>", *of("this", "expression")))
        case exp.Between():
            return apply("BETWEEN", *of("this", "low", "high"))
        case exp.In():
            return _among(node, scope)
        case exp.Case():
            return _case(node, scope)
        case exp.Bracket():
            return apply("[]", *values([node.this, *node.expressions], scope))
        case exp.Dot() if isinstance(node.expression, exp.Identifier):
            return apply(".", *of("this"), node.expression.name.lower())
        case exp.Interval() if isinstance(node.unit, exp.Var):
            return apply("INTERVAL", *of("this"), node.unit.name.lower().removesuffix("s"))
        case exp.Extract():
            return apply(EXTRACTED.get(node.name.lower(), node.name.lower()), *of("expression"))
        case exp.Floor() if node.args.get("to"):
            return apply("FLOOR TO", *of("this"), node.args["to"].name.lower())
        case exp.Floor():
            return apply("floor", *of("this", "decimals"))
        case exp.Trim():
            side = {"LEADING": "l", "TRAILING": "r"}.get(node.text("position").upper(), "")
            return apply(f"{side}trim", *of("this", "expression"))
        case exp.Exists():
            return Value(f"EXISTS ({scope.subquery(node.this, scope).sql})", BOOLEAN)
        case exp.Subquery():
            rows = scope.subquery(node, scope)
            return Value(f"({rows.sql})", rows.columns[0][1])
        case exp.Window():
            return _call(node.this, scope, Call(suffix=_over(node, scope)))
    return _call(node, scope, Call())


def _compared(nodes: list[exp.Expr], scope: Scope) -> list[Value]:
    """Translate the sides of a comparison. Beside a CHAR column, a constant is a CHAR too."""
    found = [value(node, scope) for node in nodes]
    others = [pair for pair in zip(nodes, found, strict=True) if not pair[0].is_string]
    is_char = (
        len(others) == 1 and isinstance(others[0][0], exp.Column) and others[0][1].type.is_char
    )
    return list(map(unpadded, found)) if is_char else found


def _number(written: str) -> Value:
    if "e" in written.lower():
        return Value(f"CAST('{written}' AS DOUBLE)", DOUBLE, float(written))
    if written.isdecimal() and int(written) < 2**63:
        kind = INT if int(written) < 2**31 else BIGINT
        return Value(f"CAST({int(written)} AS {kind.sql})", kind, int(written))
    whole, _, fraction = written.partition(".")
    scale = len(fraction.rstrip("0"))
    digits = max(len(whole.lstrip("0")) + scale, 1)
    require(digits <= types.MOST_DIGITS, "a number of over 38 digits")
    kind = types.decimal(digits, scale)
    return Value(f"CAST('{written}' AS {kind.sql})", kind, Decimal(written))


def _case(node: exp.Case, scope: Scope) -> Value:
    subject, parts = values([node.this], scope), []
    for branch in node.args["ifs"]:
        test = value(branch.this, scope)
        parts.append(apply("=", *subject, test) if subject else test)
        parts.append(value(branch.args["true"], scope))
    return apply("CASE", *parts, *values([node.args.get("default")], scope) or [NULL])


def _like_several(node: exp.Like, scope: Scope) -> Value:
    listing = node.expression.this
    require(isinstance(listing, exp.Tuple) and not node.args.get("negate"), "this form of LIKE")
    subject, *patterns = values([node.this, *listing.expressions], scope)
    word = "OR" if isinstance(node.expression, exp.Any) else "AND"
    return apply(word, *(apply("LIKE", subject, each) for each in patterns))


def _among_rows(node: exp.In, scope: Scope) -> Value:
    require(node.expressions and _only_filters(node), "this form of (a, b) IN")
    subjects, tests = values(node.this.expressions, scope), []
    for row in node.expressions:
        require(
            isinstance(row, exp.Tuple) and len(row.expressions) == len(subjects), "this IN list"
        )
        options = values(row.expressions, scope)
        require(all(each.literal is not None for each in options), "(a, b) IN computed rows")
        tests.append(apply("AND", *map(partial(apply, "="), subjects, options)))
    return apply("OR", *tests)


def _among(node: exp.In, scope: Scope) -> Value:
    only(node, "this", "expressions", "query")
    if isinstance(node.this, exp.Tuple):
        return _among_rows(node, scope)
    subject, *options = _compared([node.this, *node.expressions], scope)
    if not node.args.get("query"):
        # For text that is not a number, Hive gives false or NULL, depending on its optimizer.
        kind, *kinds = (as_text(each).type for each in (subject, *options))
        is_read = kind == STRING and any(each != STRING for each in kinds)
        require(not is_read or _only_filters(node), "the value of text IN a list of another type")
        return apply("IN", subject, *options)
    rows = scope.subquery(node.args["query"], scope)
    subject, option = for_comparing(subject, Value("c0", rows.columns[0][1]))
    return Value(f"({subject} IN (SELECT {option} FROM ({rows.sql})))", BOOLEAN)


def _only_filters(test: exp.Expr) -> bool:
    """Tell whether false and NULL have the same effect where the condition is used."""
    holder = test.parent
    if isinstance(holder, exp.And | exp.Or | exp.Paren):
        return _only_filters(holder)
    if dialect.called(holder) == "if":
        return test.index == 0
    return isinstance(holder, exp.Where | exp.Having | exp.Join) or (
        isinstance(holder, exp.If) and test.arg_key == "this"
    )


def _call(node: exp.Expr, scope: Scope, call: Call) -> Value:
    match node:
        case exp.IgnoreNulls() | exp.RespectNulls():
            ignore_nulls = isinstance(node, exp.IgnoreNulls)
            return _call(node.this, scope, replace(call, ignore_nulls=ignore_nulls))
        case exp.WithinGroup() if dialect.called(node.this) == "percentile_cont":
            (key,) = node.expression.expressions
            require(not key.args.get("desc"), "percentile_cont() in descending order")
            operands = values([*node.this.expressions, key.this], scope)
            return apply("percentile_cont", call, *operands)
    if not (name := dialect.called(node)):
        raise UnprovedError(dialect.write(node)[:80])
    arguments = node.expressions
    if name not in AGGREGATES:
        require(call == Call(), f"{name}()")
        return apply(name, *values(arguments, scope))
    if arguments and isinstance(arguments[0], exp.Distinct):
        call, arguments = replace(call, distinct=True), arguments[0].expressions + arguments[1:]
    if name == "count":
        arguments = [each for each in arguments if not isinstance(each, exp.Star)]
    return apply(name, call, *values(arguments, replace(scope, aliases_first=False)))


def _over(node: exp.Window, scope: Scope) -> str:
    parts = {name: part for name, part in node.args.items() if part}
    while base := parts.pop("alias", None):
        require(base.name.lower() in scope.windows, f"the window {base.name}")
        parts = {k: v for k, v in scope.windows[base.name.lower()].args.items() if v} | parts
    clauses, scope = [], replace(scope, aliases_first=False)
    if keys := values(parts.get("partition_by", []), scope):
        clauses.append(f"PARTITION BY {', '.join(map(format, keys))}")
    if order := parts.get("order"):
        sorts = (ordering(value(each.this, scope), each) for each in order.expressions)
        clauses.append(f"ORDER BY {', '.join(sorts)}")
    if frame := parts.get("spec"):
        only(frame, "kind", "start", "start_side", "end", "end_side")
        is_by_offset = any(frame.text(side).isdecimal() for side in ("start", "end"))
        is_range = frame.text("kind").upper() == "RANGE" and is_by_offset
        if is_range and order and not value(order.expressions[0].this, scope).type.is_number:
            scope.require(SqlFeature.RANGE_OF_TIMES)
        start, end = (_bound(frame, side) for side in ("start", "end"))
        clauses.append(f"{frame.text('kind')} BETWEEN {start} AND {end}")
    return f" OVER ({' '.join(clauses)})"


def _bound(frame: exp.Expr, side: str) -> str:
    bound = frame.args.get(side) or "CURRENT ROW"
    require(isinstance(bound, str) or bound.is_int, "a window's bound that is not a number")
    return f"{bound} {frame.text(f'{side}_side')}"
