"""Finding the parts of an answer that depend on the arbitrary order of a collected list."""

from collections.abc import Iterable

from sqlglot import exp

from harness.sql import dialect
from harness.sql.dialect import called
from harness.verify import shapes
from harness.verify.values import Row

COLLECTORS = ("collect_list", "collect_set")
UNORDERED = (*COLLECTORS, "map_keys", "map_values")
BLIND_TO_ORDER = ("size", "sort_array", "array_contains", "explode", "str_to_map", "length")


class Lists:
    def __init__(self, query: exp.Expr, columns: list[str]) -> None:
        self.decide_rows = False  # whether a filter, group, join or sort depends on the order
        self.separators: dict[int, str] = {}
        self.open: set[int] = set()  # columns that sorting cannot repair, such as a first item
        if not shapes.calls(query, *UNORDERED):
            return
        names = self._following(query)
        starred = isinstance(query, exp.Query) and query.is_star
        titles = [x.lower() for x in columns] if starred else _titles(query)
        separators = (_separator(item, query) for item in shapes.items(query, columns))
        self.separators = {at: x for at, x in enumerate(separators) if x is not None}
        self.open = {at for at, x in enumerate(titles) if x in names} - self.separators.keys()

    def settled(self, row: Row) -> Row:
        """Return the row with each list sorted, and with NULL in the open columns."""
        if not (self.separators or self.open):
            return row
        return tuple(map(self._settled, range(len(row)), row))

    def _settled(self, at: int, value: object) -> object:
        if at in self.separators and isinstance(value, tuple):
            return tuple(sorted(value, key=repr))
        if at in self.separators and isinstance(value, str):
            sign = self.separators[at]
            return sign.join(sorted(value.split(sign) if sign else value))
        return None if at in self.open else value

    def _following(self, query: exp.Expr) -> set[str]:
        """Return the names of the query's columns that change with the order of a list."""
        if isinstance(query, exp.Subquery):
            return self._following(query.this)
        if isinstance(query, exp.SetOperation):
            left, right = self._following(query.this), self._following(query.expression)
            pairs = zip(_titles(query), _titles(query.expression), strict=False)
            names = left | right | {name for name, other in pairs if other in right}
            self.decide_rows |= bool(names and query.args.get("distinct"))
        elif isinstance(query, exp.Select):
            names = self._selected(query)
        else:
            return set()
        places = [at + 1 for at, title in enumerate(_titles(query)) if title in names]
        for key in (each.this for each in dialect.sort_keys(query)):
            self.decide_rows |= int(key.name) in places if key.is_int else self._follows(key, names)
        return names

    def _selected(self, select: exp.Select) -> set[str]:
        given = {name for each in _sources(select) for name in self._following(each)}
        for view in select.args.get("laterals") or []:
            if self._follows(view.this, given):
                given |= {name.lower() for name in view.alias_column_names} or {"pos"}
        items = list(zip(_titles(select), select.expressions, strict=True))
        names = {title for title, item in items if self._follows(item, given)}
        names |= given if select.is_star else set()
        tests = [select.args.get(x) for x in ("where", "group", "having", "qualify")]
        tests += [join.args.get("on") for join in select.args.get("joins") or []]
        self.decide_rows |= any(self._follows(each, given) for each in tests if each)
        # A window gives all of its rows the same list, so DISTINCT keeps as many in any order.
        if select.args.get("distinct") and (given or select.args.get("group")):
            self.decide_rows |= bool(names)
        return names

    def _follows(self, node: exp.Expr, names: set[str]) -> bool:
        for each in node.walk(prune=lambda x: called(x) in BLIND_TO_ORDER or _is_query(x)):
            is_named = isinstance(each, exp.Column) and names & {x.name.lower() for x in each.parts}
            if is_named and not isinstance(each.parent, exp.Is):
                return True
            if called(each) in UNORDERED or (_is_query(each) and self._following(each)):
                return True
        return False


def _is_query(node: exp.Expr) -> bool:
    return isinstance(node, exp.Query)


def _titles(query: exp.Expr) -> list[str]:
    selects = query.selects if isinstance(query, exp.Query) else []
    return [
        x.alias_or_name.lower() if isinstance(x, exp.Alias | exp.Column) else f"_c{at}"
        for at, x in enumerate(selects)
    ]


def _sources(select: exp.Expr) -> Iterable[exp.Expr]:
    for clause in filter(None, [select.args.get("from_"), *(select.args.get("joins") or [])]):
        inner = shapes.behind(clause.this)
        # A CTE may be named like the table that it reads.
        if inner and not shapes.is_within(select, inner):
            yield inner


def _separator(item: exp.Expr, select: exp.Expr) -> str | None:
    """Return the separator of an unordered list: "" for an array, None for any other value."""
    if called(item.this if isinstance(item, exp.Window) else item) in UNORDERED:
        return ""
    if called(item) == "concat_ws" and len(item.expressions) == 2:
        separator, listing = item.expressions
        return separator.name if _separator(listing, select) is not None else None
    if called(item) in ("coalesce", "nvl"):
        first, *others = item.expressions
        are_constant = all(isinstance(x, exp.Literal) for x in others)
        return _separator(first, select) if are_constant else None
    if isinstance(item, exp.Column):
        for inner in _sources(_first_select(select)):
            if (found := _separator_of(item.name.lower(), _first_select(inner))) is not None:
                return found
    return None


def _separator_of(name: str, select: exp.Expr) -> str | None:
    if name in (titles := _titles(select)):
        return _separator(select.expressions[titles.index(name)].unalias(), select)
    return _separator(exp.column(name), select) if select.is_star else None


def _first_select(query: exp.Expr) -> exp.Expr:
    while isinstance(query, exp.SetOperation | exp.Subquery):
        query = query.this
    return query
