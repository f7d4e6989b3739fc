"""Writes an expression of Trino or Spark in HiveQL."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from sqlglot import exp

from harness.history.dialects import functions, times
from harness.history.dialects.terms import (
    ForeignSqlError,
    Kind,
    Term,
    allow_only,
    quote_name,
    quote_text,
    refused,
    untranslated,
)

LONGEST = 10**6  # characters; some translations repeat an argument, and so double when nested
COMPARISONS: dict[type[exp.Expr], str] = {
    exp.EQ: "=", exp.NEQ: "<>", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">=",
    exp.NullSafeEQ: "<=>", exp.RegexpLike: "RLIKE",
}  # fmt: skip
ARITHMETIC: dict[type[exp.Expr], str] = {
    exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/", exp.Mod: "%", exp.IntDiv: "DIV",
    exp.BitwiseAnd: "&", exp.BitwiseOr: "|",
}  # fmt: skip
# The calls that have a syntax of their own, with the function's name and its arguments.
CALLS: dict[type[exp.Expr], tuple[str, ...]] = {
    exp.If: ("if", "this", "true", "false"),
    exp.Substring: ("substr", "this", "start", "length"),
    exp.Trim: ("trim", "this"),
    exp.CurrentDate: ("current_date",),
    exp.CurrentTimestamp: ("now",),
    exp.Localtimestamp: ("now",),
}
TYPES: dict[str, Kind] = {
    "TINYINT": "integer", "SMALLINT": "integer", "INT": "integer", "BIGINT": "integer",
    "FLOAT": "fraction", "DOUBLE": "fraction", "DECIMAL": "fraction", "BOOLEAN": "boolean",
    "VARCHAR": "text", "TEXT": "text", "DATE": "date", "TIMESTAMP": "timestamp",
}  # fmt: skip


@dataclass(frozen=True)
class ExpressionWriter:
    engine: str
    query: Callable[[exp.Expr], str]  # writes a subquery
    is_answer: bool = False  # the expressions are only shown, and choose no rows

    def listed(self, nodes: list[exp.Expr]) -> str:
        return ", ".join(self.term(node).text for node in nodes)

    def ordering(self, keys: list[exp.Expr]) -> str:
        """Write sort keys, each with its place for NULL, since Hive's versions differ in that."""
        return ", ".join(
            f"{self.term(key.this).text}{' DESC' if key.args.get('desc') else ''} "
            f"NULLS {'FIRST' if key.args.get('nulls_first') else 'LAST'}"
            for key in keys
        )

    def term(self, node: exp.Expr) -> Term:
        term = self._term(node)
        if term.doubt and not self.is_answer:
            raise ForeignSqlError(f"{term.doubt}, so Hive could choose other rows")
        if len(term.text) > LONGEST:
            raise ForeignSqlError("has an expression that is too long to translate")
        return term

    def _term(self, node: exp.Expr) -> Term:
        if type(node) in ARITHMETIC:
            return self._arithmetic(node)
        if type(node) in CALLS:
            name, *parts = CALLS[type(node)]
            allow_only(node, *parts)
            return self._call(name, [node.args[x] for x in parts if node.args.get(x)])
        if condition := self._condition(node):
            return Term(condition, "boolean", is_compound=True)
        match node:
            case exp.Literal() | exp.RawString():
                return self._literal(node)
            case exp.Null():
                return Term("NULL")
            case exp.Boolean():
                return Term(str(node.this).upper(), "boolean")
            case exp.Star():
                allow_only(node)
                return Term("*")
            case exp.Identifier() if node.name.startswith("$") or node.name == "_metadata":
                raise untranslated(f"the hidden column {node.name}")
            case exp.Identifier():
                return Term(quote_name(node.name))
            case exp.Column():
                return Term(".".join(self.term(part).text for part in node.parts))
            case exp.Dot() if isinstance(node.expression, exp.Identifier):
                return Term(f"{self.term(node.this)}.{self.term(node.expression)}")
            case exp.Paren():
                return self.term(node.this)
            case exp.Neg():
                inner = self.term(node.this)
                is_number = inner.kind != "text" and (inner.literal or "-")[0] != "-"
                text = f"-{inner}" if is_number else f"-({inner.text})"
                return Term(text, inner.kind, text if is_number else None)
            case exp.Alias():
                return Term(f"{self.term(node.this).text} AS {quote_name(node.alias)}")
            case exp.Tuple():
                return Term(f"({self.listed(node.expressions)})")
            case exp.Distinct():
                return Term(f"DISTINCT {self.listed(node.expressions)}")
            case exp.Subquery():
                return Term(f"({self.query(node)})")
            case exp.Array():
                return self._call("array", node.expressions)
            case exp.DPipe():
                return self._call("concat", list(node.flatten(unnest=False)))
            case exp.StrPosition():
                allow_only(node, "this", "substr")
                return Term(f"instr({self.listed([node.this, node.args['substr']])})", "integer")
            case exp.Extract():
                return self._call(node.name.lower(), [node.expression])
            case exp.Anonymous():
                return self._call(node.name.lower(), node.expressions)
            case exp.Bracket() if len(node.expressions) == 1:
                whole, index = self.term(node.this), self.term(node.expressions[0])
                if self.engine == "trino":
                    return functions.element(whole, index)
                return Term(f"{whole}[{index.text}]")
            case exp.Case():
                return self._case(node)
            case exp.Cast():
                return self._cast(node)
            case exp.Filter():
                return self._filtered(node.this, node.expression.this)
            case exp.Window():
                return self._window(node)
        raise refused(node)

    def _call(self, name: str, arguments: list[exp.Expr]) -> Term:
        if name == "try" and len(arguments) == 1:  # Hive gives NULL where Trino fails
            return self.term(arguments[0])
        if any(isinstance(each, exp.Lambda) for each in arguments):
            raise untranslated(f"{name} with a lambda expression")
        return functions.call(name, list(map(self.term, arguments)), self.engine)

    def _literal(self, node: exp.Expr) -> Term:
        value = node.name
        if node.is_string or isinstance(node, exp.RawString):
            if self.engine == "spark" and "${" in value:
                raise ForeignSqlError("uses a variable whose value the log does not have")
            return Term(quote_text(value), "text", value)
        if not re.fullmatch(r"-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", value):
            raise untranslated("a number in an unusual form")
        value = re.sub(r"^\.", "0.", value)
        return Term(value, "integer" if value.isdecimal() else "fraction", value)

    def _condition(self, node: exp.Expr, negation: str = "") -> str | None:
        if sign := COMPARISONS.get(type(node)):
            return f"{self._operand(node.this)} {sign} {self._operand(node.expression)}"
        match node:
            case exp.And() | exp.Or():
                terms = ((x, self.term(x)) for x in node.flatten())
                return f" {node.key.upper()} ".join(
                    str(term) if isinstance(x, exp.Connector) else term.text for x, term in terms
                )
            case exp.Not(this=exp.Is() | exp.In() | exp.Between()):
                return self._condition(node.this, "NOT ")
            case exp.Not(this=exp.Exists()):
                return f"NOT {self._condition(node.this)}"
            case exp.Not():
                return f"NOT {self.term(node.this)}"
            case exp.NullSafeNEQ():
                return f"NOT ({self.term(node.this)} <=> {self.term(node.expression)})"
            case exp.Is():
                allow_only(node, "this", "expression")
                return f"{self.term(node.this)} IS {negation}{self.term(node.expression)}"
            case exp.Between():
                allow_only(node, "this", "low", "high")
                value, low, high = (self.term(node.args[x]) for x in ("this", "low", "high"))
                return f"{value} {negation}BETWEEN {low} AND {high}"
            case exp.In():
                allow_only(node, "this", "expressions", "query")
                query = node.args.get("query")
                values = self.query(query) if query else self.listed(node.expressions)
                return f"{self.term(node.this)} {negation}IN ({values})"
            case exp.Exists() if isinstance(node.this, exp.Query):
                return f"EXISTS ({self.query(node.this)})"
            case exp.Like():
                return self._like(node, "\\" if self.engine == "spark" else None)
            case exp.Escape(this=exp.Like()):
                return self._like(node.this, node.expression.name)
        return None

    def _operand(self, node: exp.Expr) -> Term:
        if isinstance(node.unnest(), exp.Tuple):
            raise untranslated("a comparison of rows")
        return self.term(node)

    def _like(self, node: exp.Expr, escape: str | None) -> str:
        """Write a pattern for Hive, in which a backslash escapes % and _ and nothing else."""
        pattern = self.term(node.expression)
        if pattern.literal is not None:
            pieces = re.findall(
                f"(?s){re.escape(escape)}.|." if escape else "(?s).", pattern.literal
            )
            if any(piece[-1] == "\\" for piece in pieces):
                raise untranslated("a LIKE pattern that matches a backslash")
            escaped = ("\\" + x[1] if x[1:] in ("%", "_") else x[-1] for x in pieces)
            pattern = Term(quote_text("".join(escaped)))
        elif escape not in (None, "\\"):
            raise untranslated("ESCAPE with a computed pattern")
        return f"{self.term(node.this)} {'NOT ' if node.args.get('negate') else ''}LIKE {pattern}"

    def _arithmetic(self, node: exp.Expr) -> Term:
        sign, first, second = ARITHMETIC[type(node)], node.this, node.expression.unnest()
        if sign == "+" and isinstance(first, exp.Interval):
            first, second = second, first
        left = self.term(first)
        if sign in "+-" and isinstance(second, exp.Interval):
            if not isinstance(second.unit, exp.Var):
                raise untranslated("an interval of several units")
            return times.shifted(
                left, self.term(second.this), times.unit_of(second.unit.name), sign
            )
        right, doubt = self.term(node.expression if first is node.this else second), None
        if sign in "+-" and left.kind == "date" and right.kind == "integer":
            return times.shifted(left, right, "day", sign)
        kinds = {left.kind, right.kind}
        kind: Kind = "fraction" if "fraction" in kinds else None
        if kinds == {"integer"}:
            kind = "integer"
        if sign == "/" and self.engine == "spark":
            kind = "fraction"
        elif sign == "/" and kind == "integer":
            sign = "DIV"
        elif sign == "/" and kind is None:
            doubt = "divides values that may be integers, of which Trino drops the remainder"
        return Term(f"{left} {sign} {right}", kind, is_compound=True, doubt=doubt)

    def _case(self, node: exp.Case) -> Term:
        words, values = ["CASE", *([str(self.term(node.this))] if node.this else [])], []
        for branch in node.args["ifs"]:
            values.append(self.term(branch.args["true"]))
            words.append(f"WHEN {self.term(branch.this).text} THEN {values[-1].text}")
        if default := node.args.get("default"):
            values.append(self.term(default))
            words.append(f"ELSE {values[-1].text}")
        return Term(" ".join([*words, "END"]), functions.common_kind(values))

    def _cast(self, node: exp.Cast) -> Term:
        allow_only(node, "this", "to", "safe", "requires_string")
        value, name, is_trino = self.term(node.this), node.to.this.name, self.engine == "trino"
        if not is_trino and name in ("TIMESTAMPTZ", "TIMESTAMPNTZ", "TIMESTAMPLTZ"):
            name = "TIMESTAMP"
        if name not in TYPES:
            raise untranslated(f"a cast to {node.to.sql(self.engine).partition('(')[0]}")
        kind, sizes = TYPES[name], [each.name for each in node.to.expressions]
        text, doubt = value.text, None
        if kind in ("date", "timestamp") and value.kind == "text" and value.literal:
            return times.literal(value.literal, kind)
        if kind == "text":
            if value.kind == "boolean":  # Hive writes TRUE
                return Term(f"lower(CAST({text} AS STRING))", kind)
            text = f"CAST({text} AS STRING)"
            is_cut = bool(sizes) and sizes[0].isdecimal()
            keeps_only_date = is_cut and int(sizes[0]) <= len("2000-01-01")
            differs = value.kind == "time" or (is_trino and value.kind == "timestamp")
            if differs and not keeps_only_date:
                doubt = "casts what may be a timestamp to text, which Hive spells differently"
            return Term(f"substr({text}, 1, {sizes[0]})" if is_cut else text, kind, doubt=doubt)
        if kind == "boolean" and value.kind not in ("integer", "boolean"):
            doubt = "casts what may be text to a boolean"
        if kind == "integer" and is_trino and value.kind in (None, "fraction"):
            text = f"CAST({text} AS DECIMAL(19, 0))"  # Trino rounds, and Hive would truncate
        if name == "DECIMAL":
            name += f"({', '.join(sizes or ['38' if is_trino else '10'])})"
        return Term(f"CAST({text} AS {name})", kind, doubt=doubt)

    def _filtered(self, call: exp.Expr, condition: exp.Expr) -> Term:
        name = call.name.lower()
        if not isinstance(call, exp.Anonymous) or not functions.AGGREGATES.fullmatch(name):
            raise untranslated(f"FILTER with {name}")
        first, *others = call.expressions or [exp.Star()]
        is_distinct = isinstance(first, exp.Distinct)
        value, *more = first.expressions if is_distinct else [first]
        value = exp.Literal.number(1) if isinstance(value, exp.Star) else value
        kept = [exp.Case(ifs=[exp.If(this=condition.copy(), true=value.copy())]), *more]
        return self._call(
            name, [*([exp.Distinct(expressions=kept)] if is_distinct else kept), *others]
        )

    def _window(self, node: exp.Window) -> Term:
        if node.args.get("alias"):
            raise untranslated("a named window")
        allow_only(node, "this", "partition_by", "order", "spec", "over")
        call, words = self.term(node.this), []
        if keys := node.args.get("partition_by"):
            words.append(f"PARTITION BY {self.listed(keys)}")
        if order := node.args.get("order"):
            words.append(f"ORDER BY {self.ordering(order.expressions)}")
        if frame := node.args.get("spec"):
            allow_only(frame, "kind", "start", "start_side", "end", "end_side")
            if (unit := frame.text("kind").upper()) not in ("ROWS", "RANGE"):
                raise untranslated(f"a window of {unit}")
            words.append(
                f"{unit} BETWEEN {self._bound(frame, 'start')} AND {self._bound(frame, 'end')}"
            )
        return Term(f"{call} OVER ({' '.join(words)})", call.kind)

    def _bound(self, frame: exp.Expr, end: str) -> str:
        bound = frame.args.get(end) or "CURRENT ROW"
        text = bound if isinstance(bound, str) else self.term(bound).constant("a window's frame")
        return f"{text} {frame.text(f'{end}_side')}".strip().upper()
