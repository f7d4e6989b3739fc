"""Translating a parsed query into an engine's SQL, clause by clause."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count

from sqlglot import exp

from harness.sql import dialect
from harness.translation import types
from harness.translation.casts import cast
from harness.translation.chars import apply
from harness.translation.expressions import only, ordering, value, values
from harness.translation.nested import Rows
from harness.translation.operators import truth
from harness.translation.scope import Relation, Scope, ScopeColumn, SqlFeature
from harness.translation.table import Value, fill, refusal, require
from harness.translation.types import DOUBLE, DURATION, FLOAT, MONTHS, STRING, UnprovedError

ENDINGS = ("with_", "order", "sort", "cluster", "distribute", "limit", "offset")
CLAUSES = ("expressions", "distinct", "from_", "joins", "laterals", "where", "group", "having")
TABLE_FUNCTIONS = {"explode", "posexplode", "inline", "json_tuple", "parse_url_tuple", "stack"}
# Hive sends a FLOAT as Java prints it, and Java prints extra digits for a large value.
PRINTED_FLOAT = f"if(abs({{0}}) > 2 ** 25, {refusal('a large FLOAT')}, {{0}}::VARCHAR::DOUBLE)"
Selected = list[tuple[str, Value]]


def translate(query: exp.Expr, tables: Mapping[str, Relation]) -> Relation:
    return Translator().translate(query, tables)


def as_fetched(rows: Relation) -> str:
    """Return SQL that gives the values as HiveServer2 sends them."""
    columns = []
    for each in _numbered(rows, "answer"):
        require(each.type != MONTHS, "an interval of months in the answer")
        require(not each.type.holds_char, "a CHAR inside a nested value in the answer")
        if each.type.is_char:
            each = fill(f"rpad({{0}}, {each.type.precision}, ' ')", STRING, each)
        if each.type == FLOAT:
            each = fill(PRINTED_FLOAT, DOUBLE, each)
        columns.append(cast(each, STRING) if each.type == DURATION else each)
    return f"SELECT {_listed(columns)} FROM ({rows.sql}) answer"


class Translator:
    """The translator for DuckDB. Another engine overrides `features` and the public methods."""

    features = frozenset(SqlFeature)

    def __init__(self) -> None:
        self._names = (f"t{number}" for number in count())

    def translate(self, query: exp.Expr, tables: Mapping[str, Relation]) -> Relation:
        return self.query(query, Scope(self.query, self.features, tables))

    def lateral(self, rows: Rows, name: str, is_outer: bool) -> tuple[str, str]:
        """Translate a LATERAL VIEW. Return the join, and the prefix of the new columns."""
        listing = rows.sql
        if is_outer:
            listing = f"list_resize(coalesce({listing}, []), greatest(len({listing}), 1))"
        return f" CROSS JOIN (SELECT unnest({listing}) AS item) {name}", f"{name}.item"

    def exploded(self, rows: Rows, name: str, sources: str, where: str) -> tuple[str, str]:
        """Translate a selected UDTF. Return the FROM and WHERE clauses, and the prefix."""
        return f"FROM (SELECT unnest({rows.sql}) AS item {sources}{where}) {name}", f"{name}.item"

    def semi_join(self, node: exp.Join, source: str, condition: str, scope: Scope) -> str:
        return f" {node.kind} JOIN {source} ON {condition}"

    def query(self, node: exp.Expr, outer: Scope) -> Relation:
        scope, definitions = Scope(self.query, self.features, dict(outer.tables), outer), []
        for cte in node.args["with_"].expressions if node.args.get("with_") else []:
            rows, name = _renamed(self.query(cte.this, scope), cte), next(self._names)
            definitions.append(f"{name} AS ({rows.sql})")
            named = replace(rows, sql=f"SELECT * FROM {name}")
            scope.tables = {**scope.tables, cte.alias.lower(): named}
        if isinstance(node, exp.Select):
            only(node, *CLAUSES, *ENDINGS, "windows", "qualify", "hint")
            rows = self._select(node, scope)
        else:
            only(node, "this", "expression", "distinct", "alias", *ENDINGS)
            source = self._bind(self._combined(node, scope), "", scope)
            selected = [(each.name, each.value) for each in scope.columns]
            rows = _finished(node, selected, f"FROM {source}", scope)
        start = f"WITH {', '.join(definitions)} " if definitions else ""
        return replace(rows, sql=start + rows.sql)

    def _combined(self, node: exp.Expr, scope: Scope) -> Relation:
        if isinstance(node, exp.Subquery):
            return self.query(node.this, scope)
        require(isinstance(node, exp.SetOperation), node.key.upper())
        left, right = (self.query(side, scope) for side in (node.this, node.expression))
        require(len(left.columns) == len(right.columns), "a union of different widths")
        pairs = zip(left.columns, right.columns, strict=True)
        columns = [(name, types.common(one, other)) for (name, one), (_, other) in pairs]
        sides = (
            f"SELECT {_listed(list(map(cast, _numbered(side, 'side'), (x for _, x in columns))))} "
            f"FROM ({side.sql}) side"
            for side in (left, right)
        )
        word = f" {node.key} {'' if node.args.get('distinct') else 'ALL '}"
        return Relation(word.join(sides), columns)

    def _select(self, node: exp.Select, scope: Scope) -> Relation:
        sources = self._sources(node, scope)
        scope.windows = {each.name.lower(): each for each in node.args.get("windows") or []}
        if clause := node.args.get("where"):
            scope.conditions.append(truth(value(clause.this, scope)).sql)
        where = f" WHERE {' AND '.join(scope.conditions)}" if scope.conditions else ""
        rest = sources + where
        if group := node.args.get("group"):
            rest += _grouped(group, scope)
        first = node.expressions[0]
        call = first.this if isinstance(first, exp.Alias | exp.Aliases) else first
        if dialect.called(call) in TABLE_FUNCTIONS:
            require(len(node.expressions) == 1 and not group, "a UDTF with other columns or keys")
            names = [x.name for x in first.expressions] if isinstance(first, exp.Aliases) else []
            rows = _rows(call, scope)
            rest, start = self.exploded(rows, next(self._names), sources, where)
            return _finished(node, _fields(rows, start, names or [first.alias]), rest, scope)
        selected = [pair for item in node.expressions for pair in _selected(item, scope)]
        scope.aliases |= dict(selected)
        if node.args.get("qualify"):
            scope.require(SqlFeature.QUALIFY)
        for clause in ("having", "qualify"):
            if condition := node.args.get(clause):
                rest += f" {clause} {truth(value(condition.this, scope))}"
        return _finished(node, selected, rest, scope)

    def _sources(self, node: exp.Select, scope: Scope) -> str:
        start = node.args.get("from_")
        sql = self._source(start.this, scope) if start else "(SELECT 1)"
        waiting = list(node.args.get("laterals") or [])
        # The parser forgets where a LATERAL VIEW stood, so each goes where its names become known.
        for join in [*(node.args.get("joins") or []), None]:
            while waiting:
                try:
                    sql += self._lateral(waiting[0], scope)
                except UnprovedError:
                    if not join:
                        raise
                    break
                waiting.pop(0)
            sql += self._join(join, scope) if join else ""
        return f"FROM {sql}"

    def _source(self, node: exp.Expr, scope: Scope) -> str:
        if isinstance(node, exp.Table):
            require(not node.args.get("sample"), "TABLESAMPLE")
            only(node, "this", "db", "alias")
            name = ".".join(part.name.lower() for part in node.parts)
            require(name in scope.tables, f"the table {name}, which only the cluster has")
            rows = scope.tables[name]
        else:
            require(isinstance(node, exp.Subquery), f"{node.key.upper()} as a table")
            rows = self.query(node, replace(scope, columns=[], hidden=[]))
        return self._bind(_renamed(rows, node), node.alias_or_name.lower(), scope)

    def _bind(self, rows: Relation, alias: str, scope: Scope) -> str:
        name = next(self._names)
        pairs = zip(rows.columns, _numbered(rows, name), strict=True)
        added = [ScopeColumn(alias, title, each) for (title, _), each in pairs]
        scope.columns = scope.columns + added
        return f"({rows.sql}) {name}"

    def _lateral(self, node: exp.Lateral, scope: Scope) -> str:
        require(node.args.get("view"), "LATERAL without VIEW")
        rows = _rows(node.this, scope)
        join, start = self.lateral(rows, next(self._names), bool(node.args.get("outer")))
        made = _fields(rows, start, node.alias_column_names)
        scope.columns = scope.columns + [ScopeColumn(node.alias.lower(), *each) for each in made]
        return join

    def _join(self, node: exp.Join, scope: Scope) -> str:
        only(node, "this", "on", "using", "side", "kind")
        left = scope.columns
        source = self._source(node.this, scope)
        right, tests = scope.columns[len(left) :], []
        if on := node.args.get("on"):
            tests.append(truth(value(on, scope)))
        shared = []
        for name in (each.name.lower() for each in node.args.get("using") or []):
            pair = [replace(scope, columns=side).find([name]) for side in (left, right)]
            tests.append(apply("=", *pair))
            shared.append(ScopeColumn("", name, apply("coalesce", *pair)))
        if shared:
            names = {each.name for each in shared}
            scope.hidden = scope.hidden + [each for each in scope.columns if each.name in names]
            scope.columns = shared + [each for each in scope.columns if each.name not in names]
        condition = apply("AND", *tests).sql if tests else "true"
        if node.kind in ("SEMI", "ANTI"):
            scope.columns = left
            return self.semi_join(node, source, condition, scope)
        return f" {node.side} JOIN {source} ON {condition}"


def _rows(call: exp.Expr, scope: Scope) -> Rows:
    name = dialect.called(call)
    require(name in TABLE_FUNCTIONS, f"{name}()")
    return apply(name, *values(call.expressions, scope))


def _fields(rows: Rows, struct: str, names: list[str]) -> Selected:
    titles = [name.lower() for name in names if name] or list(rows.columns)
    require(len(titles) == len(rows.columns), "a wrong number of names for a function's columns")
    kinds = enumerate(zip(titles, rows.columns.values(), strict=True))
    return [(title, Value(f"{struct}.c{number}", kind)) for number, (title, kind) in kinds]


def _selected(item: exp.Expr, scope: Scope) -> Selected:
    if item.is_star and not isinstance(item, exp.Subquery):
        return [(each.name, each.value) for each in scope.star(item.text("table").lower())]
    is_named = isinstance(item, exp.Alias | exp.Column | exp.Dot)
    name = item.alias_or_name.lower() if is_named else f"_c{item.index}"
    return [(name, value(item.unalias(), scope))]


def _grouped(group: exp.Group, scope: Scope) -> str:
    keys, sets = list[Value](), None
    clauses = ("expressions", "rollup", "cube", "grouping_sets")
    for part in (x for name in clauses for x in group.args.get(name) or []):
        if isinstance(part, exp.GroupingSets):
            members = [x.expressions if isinstance(x, exp.Tuple) else [x] for x in part.expressions]
            listed = [values(each, scope) for each in members]
            in_sets = [key for each in listed for key in each]
            if set(keys) - set(in_sets):
                scope.require(SqlFeature.UNUSED_GROUPING_KEY)
            keys += in_sets
            sets = f"GROUPING SETS ({', '.join(f'({_joined(each)})' for each in listed)})"
        elif isinstance(part, exp.Rollup | exp.Cube):
            require(not (sets or (keys and part.expressions)), "a ROLLUP of some of the keys")
            keys += values(part.expressions, scope)
            sets = f"{part.key}({_joined(keys)})"
        else:
            require(not part.is_int, "GROUP BY a position, whose meaning depends on a setting")
            keys.append(value(part, scope))
    if sets:
        scope.aliases["grouping__id"] = apply("grouping", None, *dict.fromkeys(keys))
    return f" GROUP BY {sets or _joined(keys) or '()'}"


def _finished(node: exp.Expr, selected: Selected, rest: str, scope: Scope) -> Relation:
    scope = replace(scope, aliases=scope.aliases | dict(selected), aliases_first=True)
    columns = [each for _, each in selected]
    is_distinct = isinstance(node.args.get("distinct"), exp.Distinct)
    sql = f"SELECT {'DISTINCT ' if is_distinct else ''}{_listed(columns)} {rest}"
    rows = Relation(sql, [(name, each.type) for name, each in selected])
    keys = [(_sort_key(each.this, columns, scope), each) for each in dialect.sort_keys(node)]
    keys = [(key, each) for key, each in keys if key.literal is None]
    if is_distinct and any(key.type.is_char for key, _ in keys):
        # A CHAR is sorted as text, and SELECT DISTINCT can sort only by what it selects.
        numbered = _numbered(rows, "different")
        outer = dict(zip(columns, numbered, strict=True))
        outer |= {Value(str(at), types.INT): each for at, each in enumerate(numbered, 1)}
        require(all(key in outer for key, _ in keys), "SELECT DISTINCT sorted by another value")
        sql, keys = f"SELECT * FROM ({sql}) different", [(outer[key], x) for key, x in keys]
    sql += f" ORDER BY {', '.join(ordering(*each) for each in keys)}" if keys else ""
    for clause in ("offset", "limit"):
        if part := node.args.get(clause):
            require(part.expression and part.expression.is_int, f"a computed {clause.upper()}")
            sql += f" {clause} {part.expression.name}"
    return replace(rows, sql=sql)


def _sort_key(node: exp.Expr, columns: list[Value], scope: Scope) -> Value:
    if not node.is_int:
        return value(node, scope)
    place = int(node.to_py())
    require(0 < place <= len(columns), f"ORDER BY the position {place}")
    column = columns[place - 1]
    return column if column.type.is_char else Value(str(place), types.INT)


def _renamed(rows: Relation, node: exp.Expr) -> Relation:
    names = [name.lower() for name in node.alias_column_names]
    renamed = zip(names, (kind for _, kind in rows.columns), strict=False)
    return replace(rows, columns=[*renamed, *rows.columns[len(names) :]])


def _numbered(rows: Relation, name: str) -> list[Value]:
    return [Value(f"{name}.c{number}", kind) for number, (_, kind) in enumerate(rows.columns)]


def _listed(columns: list[Value]) -> str:
    return ", ".join(f"{each} AS c{number}" for number, each in enumerate(columns))


def _joined(keys: list[Value]) -> str:
    return ", ".join(map(format, keys))
