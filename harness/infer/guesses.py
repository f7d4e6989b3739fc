"""Guesses queries when the user gave none. They contain only names that were validated."""

from sqlglot.dialects.hive import Hive

from harness.workload.columns import LONGEST_NAME, Column
from harness.workload.names import RESERVED
from harness.workload.schema import Parameter

FEW = 100
WARNING = "-- A guess by `harness init`. Replace it with a query that you really run."
WHOLE = ("tinyint", "smallint", "int", "bigint")
FRACTIONS = ("decimal", "double", "float")
TEXT = ("string", "varchar")


def guess(
    table: str, columns: list[Column], distinct: dict[str, int] | None, prefix: str
) -> tuple[dict[str, str], dict[str, Parameter]]:
    """Return queries and parameters whose names start with `prefix`."""
    used = [x for x in columns if "<" not in x.type and (distinct is None or distinct[x.name])]
    keys = [each for each in used if each.type.startswith(TEXT) or each.type in WHOLE]
    times = [each for each in used if each.type in ("date", "timestamp")]
    if distinct is None:  # a table's partition keys come last, and its ids tend to come first
        few, many = [each for each in keys[1:] if each.type.startswith(TEXT)][::-1], keys
    else:
        few = [each for each in keys if 1 < distinct[each.name] <= FEW]
        few.sort(key=lambda each: each.type in WHOLE)
        many = sorted(keys, key=lambda x: (-min(distinct[x.name], FEW), x.type in WHOLE))
        many = [each for each in many if each not in few[:1]]
    numbers = [each for each in used if each.type.startswith(FRACTIONS) or each.type in WHOLE]
    measures = ["count(*) AS row_count"]
    for each in [each for each in numbers if each not in few[:1] + many[:1]][-1:] or used[-1:]:
        # A sum of whole numbers may overflow, as those may be ids.
        is_decimal = each.type.startswith("decimal")
        function = "sum" if is_decimal else "max" if each in numbers else "count"
        measures.append(f"{function}({quoted(each)}) AS {function}_{each.name}")
    select = f"SELECT {', '.join(measures)}\nFROM {table}"

    queries, parameters = {f"{prefix}totals": f"{WARNING}\n-- It reads every row.\n{select}"}, {}
    for kind, candidates in (("filter", times + few), ("lookup", many)):
        for column in candidates[:1]:
            parameter = (prefix + column.name)[:LONGEST_NAME]
            test, parameters[parameter] = _test(table, column, parameter)
            queries[f"{prefix}{kind}_{column.name}"] = f"{WARNING}\n{select}\nWHERE {test}"
    return queries, parameters


def commonest(table: str, column: Column) -> Parameter:
    name = quoted(column)
    filled = f"{name} <> ''" if column.type.startswith(TEXT) else f"{name} IS NOT NULL"
    return Parameter(
        default=f"SELECT {name} FROM {table} WHERE {filled} GROUP BY {name} "
        f"ORDER BY count(*) DESC, {name} LIMIT 1"
    )


def _test(table: str, column: Column, parameter: str) -> tuple[str, Parameter]:
    name, value = quoted(column), f"${{{parameter}}}"
    if column.type == "timestamp":
        last_day = Parameter(default=f"SELECT CAST(max({name}) AS date) FROM {table}")
        return f"{name} >= CAST('{value}' AS timestamp)", last_day
    value = value if column.type in WHOLE else f"'{value}'"
    return f"{name} = {value}", commonest(table, column)


def quoted(column: Column) -> str:
    """Quote the name if Hive, or the translation for DuckDB, would read it as a keyword."""
    is_keyword = column.name in RESERVED or column.name.upper() in Hive.Tokenizer.KEYWORDS
    return f"`{column.name}`" if is_keyword else column.name
