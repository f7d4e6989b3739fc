"""Writes the clauses of a statement of Trino or Spark in HiveQL."""

from dataclasses import replace
from itertools import count

from sqlglot import exp

from harness.history.dialects import functions, parsing
from harness.history.dialects.expressions import ExpressionWriter
from harness.history.dialects.terms import (
    ForeignSqlError,
    allow_only,
    quote_name,
    refused,
    untranslated,
)
from harness.sql.dialect import called

ENDING = ("with_", "order", "limit", "offset")
SELECTING = ("expressions", "distinct", "from_", "joins", "laterals", "where", "group", "having")
SPREADING = {"cluster": "CLUSTER BY", "distribute": "DISTRIBUTE BY", "sort": "SORT BY"}


def write_statement(tree: exp.Expr, engine: str) -> str:
    for column in tree.find_all(exp.Column):
        if parsing.HIVE_CATALOG.fullmatch(column.catalog):
            column.set("catalog", None)
    return QueryWriter(engine).statement(tree)


class QueryWriter:
    def __init__(self, engine: str) -> None:
        self._engine, self._aliases = engine, count(1)
        self._terms = ExpressionWriter(engine, self._query)

    def statement(self, tree: exp.Expr) -> str:
        if isinstance(tree, exp.Query):
            return self._with(tree) + self._query(tree, is_answer=True)
        if isinstance(tree, exp.Insert):
            return self._insert(tree)
        if isinstance(tree, exp.Create) and isinstance(tree.expression, exp.Query):
            return self._create(tree)
        raise ForeignSqlError("is not a query, an INSERT or a CREATE … AS statement")

    def _insert(self, insert: exp.Insert) -> str:
        allow_only(insert, "this", "expression", "overwrite", "partition", "exists", "with_")
        table, columns = self._target(insert.this)
        if partition := insert.this.find(exp.Partition) or insert.args.get("partition"):
            table += f" PARTITION ({self._terms.listed(partition.expressions)})"
        start = f"INSERT {'OVERWRITE' if insert.args.get('overwrite') else 'INTO'} TABLE {table}"
        if isinstance(insert.expression, exp.Values):
            return f"{start}{columns} VALUES {self._terms.listed(insert.expression.expressions)}"
        if insert.expression is None:
            raise untranslated("INSERT without a query")
        query = _unwrapped(insert.expression)
        return f"{self._with(insert, query)}{start}{columns} {self._query(query, is_answer=True)}"

    def _create(self, create: exp.Create) -> str:
        if (found := create.find(exp.WithDataProperty)) and found.args.get("no"):
            raise untranslated("WITH NO DATA")
        table, columns = self._target(create.this)
        query, is_view = _unwrapped(create.expression), create.kind == "VIEW"
        if parsing.is_temporary(create) and is_view:
            raise untranslated("a temporary view")
        start = f"CREATE VIEW {table}{columns}" if is_view else f"CREATE TABLE {table}"
        return f"{start} AS {self._with(create, query)}{self._query(query, is_answer=not is_view)}"

    def _target(self, target: exp.Expr) -> tuple[str, str]:
        if not isinstance(target, exp.Schema):
            return self._table(target), ""
        columns = ", ".join(quote_name(each.name) for each in target.expressions)
        return self._table(target.this), f" ({columns})"

    def _table(self, table: exp.Expr) -> str:
        if not isinstance(table, exp.Table):
            raise refused(table)
        if not isinstance(table.this, exp.Identifier):
            raise untranslated("a table function")
        name = ".".join(part.name for part in table.parts)
        if parsing.is_elsewhere(table):
            raise ForeignSqlError(f"uses {name}, which is not a table of Hive")
        if table.catalog and not parsing.HIVE_CATALOG.fullmatch(table.catalog):
            raise ForeignSqlError(f"uses the catalog {table.catalog}, which may not be Hive's")
        return ".".join(quote_name(part) for part in (table.db, table.name) if part)

    def _with(self, *owners: exp.Expr) -> str:
        """Write the WITH clauses of a statement, and take them out of it."""
        written = []
        for clause in filter(None, [owner.args.get("with_") for owner in owners]):
            allow_only(clause, "expressions")
            for each in clause.pop().expressions:
                written.append(f"{quote_name(each.alias)} AS ({self._named(each)})")
        return f"WITH {', '.join(written)} " if written else ""

    def _named(self, source: exp.Expr) -> str:
        """Write the query of a CTE or a derived table, with the columns that its alias names."""
        query = _unwrapped(source.this)
        if names := source.alias_column_names:
            if not isinstance(query, exp.Select) or query.is_star or query.args.get("order"):
                raise untranslated("a list of column names after an alias")
            pairs = zip(query.expressions, names, strict=False)
            query.set("expressions", [exp.alias_(x.unalias(), name) for x, name in pairs])
        return self._query(query)

    def _query(self, query: exp.Expr, is_answer: bool = False) -> str:
        query = _unwrapped(query)
        if query.args.get("with_"):
            raise untranslated("WITH inside a subquery")
        shown = replace(self._terms, is_answer=is_answer and not query.args.get("distinct"))
        if isinstance(query, exp.Select):
            words = self._select(query, shown)
        elif isinstance(query, exp.SetOperation):
            allow_only(query, "this", "expression", "distinct", *ENDING)
            operator = query.key.upper() + ("" if query.args.get("distinct") else " ALL")
            words = [self._branch(query.this), operator, self._branch(query.expression)]
        elif isinstance(query, exp.Subquery):
            raise untranslated("ORDER BY or LIMIT after a query in parentheses")
        else:
            raise refused(query)
        if order := query.args.get("order"):
            if query.is_star and any(key.this.is_int for key in order.expressions):
                raise untranslated("ORDER BY a position in SELECT *")
            words.append(f"ORDER BY {shown.ordering(order.expressions)}")
        return " ".join([*words, *self._limit(query)])

    def _branch(self, query: exp.Expr) -> str:
        text = self._query(query)
        # Hive goes from left to right, and does not take INTERSECT first.
        is_later = isinstance(query, exp.SetOperation) and query.arg_key == "expression"
        is_enclosed = is_later or isinstance(query, exp.Subquery)
        return f"SELECT * FROM ({text}) {self._new_alias()}" if is_enclosed else text

    def _select(self, select: exp.Select, shown: ExpressionWriter) -> list[str]:
        allow_only(select, *SELECTING, *SPREADING, *ENDING, "hint")  # a hint changes no row
        if distinct := select.args.get("distinct"):
            allow_only(distinct)
        words = ["SELECT DISTINCT" if distinct else "SELECT", shown.listed(select.expressions)]
        if source := select.args.get("from_"):
            joins = select.args.get("joins") or []
            views = [*(select.args.get("laterals") or []), *filter(_is_unnest, joins)]
            if views and not all(map(_is_unnest, joins)):
                raise untranslated("UNNEST or LATERAL VIEW together with a join")
            words += ["FROM", self._source(source.this)]
            words += map(self._lateral_view, views) if views else map(self._join, joins)
        if where := select.args.get("where"):
            words.append(f"WHERE {self._terms.term(where.this).text}")
        if group := select.args.get("group"):
            words.append(f"GROUP BY {self._grouping(group, select)}")
        if having := select.args.get("having"):
            words.append(f"HAVING {self._terms.term(having.this).text}")
        for part, start in SPREADING.items():
            if clause := select.args.get(part):
                keys = [x.this if isinstance(x, exp.Ordered) else x for x in clause.expressions]
                text = shown.ordering(clause.expressions) if part == "sort" else shown.listed(keys)
                words.append(f"{start} {text}")
        return words

    def _source(self, source: exp.Expr) -> str:
        if isinstance(source, exp.Subquery) and isinstance(source.this, exp.Query):
            allow_only(source, "this", "alias")
            alias = quote_name(source.alias) if source.alias else self._new_alias()
            return f"({self._named(source)}) {alias}"
        if isinstance(source, exp.Subquery):
            raise untranslated("a join in parentheses")
        name = self._table(source)
        allow_only(source, "this", "db", "catalog", "alias")
        if source.alias_column_names:
            raise untranslated("a list of column names after an alias")
        return f"{name} {quote_name(source.alias)}" if source.alias else name

    def _new_alias(self) -> str:
        return f"subquery_{next(self._aliases)}"

    def _join(self, join: exp.Expr) -> str:
        allow_only(join, "this", "side", "kind", "on", "using")
        side, kind = join.text("side").upper(), join.text("kind").upper()
        words = [
            "LEFT" if kind in ("SEMI", "ANTI") else side,
            kind,
            "JOIN",
            self._source(join.this),
        ]
        if condition := join.args.get("on"):
            words.append(f"ON {self._terms.term(condition).text}")
        elif columns := join.args.get("using"):
            words.append(f"USING ({self._terms.listed(columns)})")
        elif not side and not kind:
            words[1] = "CROSS"
        return " ".join(filter(None, words))

    def _lateral_view(self, view: exp.Expr) -> str:
        if isinstance(view, exp.Join):
            unnest, is_outer = view.this, view.side == "LEFT"
            if unnest.args.get("offset") or len(unnest.expressions) != 1:
                raise untranslated("UNNEST with several arrays or WITH ORDINALITY")
            if view.args.get("on") not in (None, exp.true()) or view.side in ("RIGHT", "FULL"):
                raise untranslated("UNNEST with a join condition")
            view, call = unnest, f"explode({self._terms.listed(unnest.expressions)})"
        else:
            is_outer, call = bool(view.args.get("outer")), self._terms.term(view.this).text
        if not view.alias_column_names:
            raise untranslated("UNNEST or LATERAL VIEW without names for its columns")
        alias = quote_name(view.alias) if view.alias else self._new_alias()
        columns = ", ".join(map(quote_name, view.alias_column_names))
        return f"LATERAL VIEW {'OUTER ' if is_outer else ''}{call} {alias} AS {columns}"

    def _grouping(self, group: exp.Group, select: exp.Select) -> str:
        allow_only(group, "expressions", "rollup", "cube", "grouping_sets")
        keys = list(group.iter_expressions())
        sets = [x for x in keys if isinstance(x, exp.Rollup | exp.Cube | exp.GroupingSets)]
        plain = [self._key(key, select) for key in keys if key not in sets]
        if not sets:
            return self._terms.listed(plain)
        if len(sets) > 1 or (plain and sets[0].expressions):
            raise untranslated("ROLLUP, CUBE or GROUPING SETS beside other keys")
        members = plain or [self._key(key, select) for key in sets[0].expressions]
        if not isinstance(sets[0], exp.GroupingSets):
            return f"{self._terms.listed(members)} WITH {sets[0].key.upper()}"
        each = [x.expressions if isinstance(x, exp.Tuple) else [x] for x in members]
        every = dict.fromkeys(self._terms.term(key).text for one in each for key in one)
        written = ", ".join(f"({self._terms.listed(one)})" for one in each)
        return f"{', '.join(every)} GROUPING SETS ({written})"

    def _key(self, key: exp.Expr, select: exp.Select) -> exp.Expr:
        """Replace a position, which Hive takes for a constant, or Spark's alias by its column."""
        if key.is_int:
            if select.is_star or not 1 <= key.to_py() <= len(select.expressions):
                raise untranslated("GROUP BY a position that names no expression")
            return select.expressions[key.to_py() - 1].unalias()
        if self._engine == "spark" and isinstance(key, exp.Column) and not key.table:
            grouped = {x.name.lower() for x in select.args["group"].find_all(exp.Column)}
            for each in select.expressions:
                # A column of that name comes first, but with one the query would not be valid.
                needs = {column.name.lower() for column in each.find_all(exp.Column)}
                is_total = any(functions.AGGREGATES.fullmatch(called(x)) for x in each.walk())
                if each.alias.lower() == key.name.lower() and needs - grouped and not is_total:
                    return each.this
        return key

    def _limit(self, query: exp.Expr) -> list[str]:
        limit, offset = query.args.get("limit"), query.args.get("offset")
        rows = limit and (limit.expression or limit.args.get("count") or exp.Literal.number(1))
        if limit and (options := limit.args.get("limit_options")):
            allow_only(options, "rows")
        if not rows or rows.name.upper() == "ALL":
            if offset:
                raise untranslated("OFFSET without LIMIT")
            return []
        words = ["LIMIT", self._terms.term(rows).constant("LIMIT")]
        return words + (
            ["OFFSET", self._terms.term(offset.expression).constant("OFFSET")] if offset else []
        )


def _unwrapped(query: exp.Expr) -> exp.Expr:
    while isinstance(query, exp.Subquery) and query.is_wrapper:
        query = query.this
    return query


def _is_unnest(join: exp.Expr) -> bool:
    return isinstance(join.this, exp.Unnest)
