"""Awkward values, and expressions that use each entry of the translation's table on them."""

import csv
from itertools import cycle

from harness.translation import UnprovedError, trino
from support import workload

# fmt: off
COLUMNS = {
    "i": ("int", [0, 1, -1, 2, 7, -7, 15, 25, -25, 100, 2**31 - 1, -(2**31), None]),
    "k": ("int", [0, 1, -1, 2, 3, -3, 12, None, 40]),
    "b": ("bigint", [0, 5, -7, 2**31, 2**53 + 1, 2**63 - 1, -(2**63), 1709251200, None, 86399, 42]),
    "f": ("double", [
        0.0, 0.5, 1.5, 2.5, -2.5, 1.005, 0.1, 1e-4, 0.001, 1e7, 9999999.5, 12345678.9, -0.3,
        1234.565, 100.0, -1.25e-7, None,
    ]),
    "m": ("decimal(10,2)", [
        "0", "0.05", "-0.05", "1.50", "2.50", "-2.50", "10", "99999999.99", "33.33", None,
    ]),
    "s": ("string", [
        "", None, " ", "a", "Ann Lee", "  padded\t ", "Émile straße", "中文 字", "a😀b", "a|b||c|",
        "50%_x", "a,b", 'O\'Neil "q"', "back\\slash", "two\nlines", "k:v,a:,z", "ivy 22", "AB-12c",
        "null", "İzmir Iİ",
    ]),
    "n": ("string", [
        "007", "12", "-3", "+4", "3.5", "-3.9", " 8 ", "1e3", ".5", "5.", "A1", "", None, "1,000",
        "2147483648", "0x10", "1_0", "NaN", "inf", "1.005", "2d", "99999999999999999999", "-",
    ]),
    "d": ("date", [
        "2024-01-31", "2024-02-29", "2023-02-28", "2023-12-31", "2021-01-03", "2024-12-30",
        "1970-01-01", "1969-12-31", "2022-01-01", "2024-04-30", "1900-03-01", None, "2100-06-15",
        "2024-03-10",
    ]),
    "ts": ("timestamp", [
        "2024-01-31 23:30:00", "2024-02-29 08:05:09", "2024-03-01 00:00:00.12", None,
        "1969-12-31 23:59:59.5", "1970-01-01 00:00:00", "2024-03-31 02:30:00",
        "2024-10-27 02:30:00", "2024-12-30 12:45:30.123456", "2021-01-03 01:02:03",
        "2024-11-03 01:30:00", "2024-04-30 00:00:00",
    ]),
    "w": ("string", [
        "2024-02-29", "2024-01-31 23:30:00", "2024-03-01 00:00:00.120", "2024-1-5", "", None,
        "2024-02-30", "2024/02/17", "20240217", "soon", "2024-03-01T10:11:12", "1969-12-31",
        "2024-03-01 10:11", "17/02/2024", " 2024-06-15", "0000-00-00", "2024-13-01",
    ]),
    "j": ("string", [
        '{"a": 1, "b": {"c": "é😀"}, "l": [1, "x", {"y": true}]}',
        '{"a": "text", "b": null, "l": []}', '{"a": 1.50, "b": {"c": -2}}',
        '{"a": 1e10, "b": {"c": "q\\"\\n"}}', '{"a": ""}', '{"a": false}', '{"a": null}', "{}", "",
        None, "plain", '{"a": 12345678901234567}', '{"a": 1', '[{"a": 1}]', '{"a": "null"}',
        '{"a": 12345678.5}', '{"l": [{"y": "é"}, {"y": 2}, {"z": 3}]}', '{"l": [{"y": "one"}]}',
        '{"l": [{"y": 1.5}, {"z": 3}]}', '{"l": [{"z": 1}, {"z": 3}]}', '{"l": ["x"]}',
    ]),
    "u": ("string", [
        "https://example.org/a/b?x=1&y=é#top", "http://example.org", "", None, "example.org/a",
        "http://example.org:8080/?y=", "https://example.org/p?xy=2",
    ]),
}
# fmt: on
TYPES = {"id": "int"} | {name: kind for name, (kind, _) in COLUMNS.items()}
# No source file has a CHAR column. A tab sorts before the padding.
WITH_CHARS = (
    "(SELECT *, CAST(s AS CHAR(7)) AS c, CAST(CASE id % 3 WHEN 0 THEN s "
    r"WHEN 1 THEN concat(s, '\t') ELSE n END AS CHAR(12)) AS e FROM proof)"
)
SOURCE = f"{WITH_CHARS} wide"
ROWS = 60
PARQUET = {"format": "parquet", "source_mb_per_file": 64}
# The first overflows, which stops Trino. Of a FLOAT past 2^25, Hive prints more digits.
NOT_ON_TRINO = ["sum(b)", *(f"CAST({x} AS FLOAT)" for x in "ibn")]
GROUP = "if(id < 18, id, 20 + id % 3)"


def dataset(folder, layouts=None):
    """The workload `proof` and its file."""
    values = [cycle(["?" if x is None else x for x in each]) for _, each in COLUMNS.values()]
    with (folder / "proof.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["id", *COLUMNS], *zip(range(ROWS), *values, strict=False)])
    columns = [{"name": x, "type": kind, "missing": ["?"]} for x, (kind, _) in COLUMNS.items()]
    columns[list(COLUMNS).index("ts")]["time_formats"] = [
        "%Y-%m-%d %H:%M:%S.%f",
        "%Y-%m-%d %H:%M:%S",
    ]
    columns = [{"name": "id", "type": "int"}, *columns]
    return workload(folder / "proof", columns, layouts=layouts), folder / "proof.csv"


def for_trino(sql):
    return trino.translate(sql, {"proof": trino.relation("proof", TYPES)})


def is_for_trino(expression):
    try:
        return bool(for_trino(f"SELECT {expression} FROM {SOURCE}"))
    except UnprovedError:
        return False


def each(templates, arguments):
    return [x.replace("@", y) for x in listed(templates) for y in listed(arguments)]


def listed(text):
    return [x.strip() for line in text.strip().splitlines() for x in line.split("; ")]


PAIRS = listed("i @ k; b @ i; i @ f; m @ k; m @ m; m @ f; n @ k; m @ 3; k @ 1.50; k @ NULL")
SCALARS = {
    "casts": [
        *each("CAST(@ AS STRING); CAST(@ AS DOUBLE); CAST(@ AS FLOAT)", "i; b; f; m; n"),
        *each("CAST(@ AS INT); CAST(@ AS BIGINT); CAST(@ AS TINYINT)", "i; b; f; m; n; k > 0"),
        *each(
            "CAST(@ AS DECIMAL(10,2)); CAST(@ AS DECIMAL); CAST(@ AS DECIMAL(3,1))", "i; f; m; n"
        ),
        *each("CAST(@ AS DATE); CAST(@ AS TIMESTAMP); CAST(@ AS STRING)", "d; ts; w"),
        *each("CAST(CAST(f AS FLOAT) AS @)", "DOUBLE; INT; DECIMAL(12,3)"),
        *each("CAST(@ AS BOOLEAN)", "s; n; CAST(k AS STRING); CAST(k > 0 AS STRING)"),
        *each("CAST(if(k > 0, @) AS BOOLEAN)", "'No', 'yes'; 'off', ' false'; 'f', 'false'"),
        *listed("""
            CAST(s AS VARCHAR(3)); CAST(i AS BOOLEAN); CAST(k > 0 AS STRING); CAST(k > 0 AS DOUBLE)
            CAST(k AS FLOAT) / 3; CAST(NULL AS INT); 1L + 2Y; 1.50BD; 1e3; 0.10; DATE '2024-02-29'
            CAST(b AS SMALLINT); CAST(f AS FLOAT) * 2; 3000000000; 100.0
        """),
    ],
    "operators": [
        *(pair.replace("@", sign) for sign in "+-*/%" for pair in PAIRS),
        *(pair.replace("@", sign) for sign in ("=", "<") for pair in PAIRS),
        *each("i @ k; s @ 'a'", "<>; <=; >; >=; <=>; IS DISTINCT FROM"),
        *each("k @ 2; b @ 6; i @ (k + 4)", "DIV; &; |; ^"),
        *each("if(@, 1, 0)", "(i, k) IN ((1, 1), (7, 3)); (b, s) IN ((5, 'x'), (-7, ' '))"),
        *each("-@; pmod(@, 3); pmod(@, k); mod(@, 4)", "i; f; m"),
        *listed("""
            d = '2024-02-29'; d < w; ts >= '2024-02-29'; ts > d; ts < '2024-03-01 00:00:01'; d > ts
            i = '7'; f = 0.1; f > 1.005; m = 1.5; s < 'b'; s > '中'; i IN (1, 7, NULL)
            i NOT IN (1, 7); if(n IN (7, 12), 1, 0); i IN ('1', '7'); f IN (0.1, 100)
            d IN ('2024-02-29', '1970-01-01'); s IN ('', 'a'); m IN (1.5, 10); i NOT IN (1, NULL)
            i BETWEEN -1 AND k; d BETWEEN '2023-01-01' AND '2024-02-29'; n BETWEEN 1 AND 9
            ts BETWEEN '2024-01-01' AND '2024-03-01'; m NOT BETWEEN 0 AND 2.5; i > 0 AND k > 0
            i > 0 OR k > 0; NOT k > 0; s IS NULL; s IS NOT NULL; isnull(k); isnotnull(k)
            (k > 0) IS TRUE; (k > 0) IS NOT FALSE; 100.0 * k / 7; m * m * m; m / 3 / 7
            (m + 1) / (m - 1) * 100; k * 1.0 / i; CASE WHEN k > 1 THEN 'x' WHEN k < 0 THEN s END
            CASE k WHEN 1 THEN m WHEN 2 THEN i ELSE 0.125 END; if(k > 0, i, f); if(k > 0, n, 0)
            if(k > 0, d, ts); if(k > 0, m, NULL); if(k > 0, 1, 2.5); coalesce(k, i, 0)
            coalesce(m, 0); coalesce(s, 'none'); coalesce(k, 'none'); nvl(f, 0)
            coalesce(d, '2000-01-01'); coalesce(m, 'none'); nullif(k, 1); nullif(s, '')
            nullif(m, 0); greatest(k, 2); least(k, i, 5); greatest(m, k); least(s, 'b')
            greatest(d, DATE '2024-01-01'); greatest(f, m)
        """),
    ],
    "numbers": [
        *each(
            "round(@); round(@, 2); round(@, 1); round(@, -1); round(@, 4)", "k; f; m; m / 3; f / 3"
        ),
        *each("abs(@); sign(@); floor(@); ceil(@); ceiling(@)", "i; f; m"),
        *each("@(f)", "sqrt; ln; log; log10; log2; cbrt; sin; cos; tan; atan; asin; acos"),
        *each("format_number(@, 2); format_number(@, 0)", "i; f; m"),
        *each("format_number(@, '#,##0.00'); format_number(@, '###,##0')", "i; f; m"),
        *each("bround(@); bround(@, 1); bround(@, 2); CAST(bround(@, 3) AS STRING)", "k; f; m"),
        *each("width_bucket(@, 0, 10, 4); width_bucket(@, -2.5, 100, 41)", "i; f; m"),
        *each("printf('%05d|%d|%3d%%', @, @, @); printf('<%s> %s', s, @)", "k; b"),
        *each("printf('%.2f', @); printf('%.0f', @)", "f; nvl(m, 0)"),
        *each("hash(@)", "i; b; s; d; k > 0; i, s, k"),
        *listed("""
            exp(k); degrees(f); radians(f); log(2, f); log(k, 8); pow(f, 2); power(k, 0.5); pi()
            round(n, 1); abs(n); floor(n); sqrt(m); CAST(round(m, 1) AS STRING)
            CAST(m / 3 AS STRING); CAST(round(m, 4) AS STRING); CAST(m * 1.10 AS STRING); rand() < 1
            round(CAST(if(abs(f) < 9, f, 2.675) AS FLOAT), 2); abs(b); floor(k / 2)
        """),
    ],
    "strings": [
        *each("@(s)", "length; char_length; character_length; octet_length; reverse; md5; sha1"),
        *each("@(s)", "ascii; upper; ucase; lower; lcase; initcap; trim; ltrim; rtrim"),
        *each(r"regexp_replace(s, '\\p{@}', '.')", "Alpha; Alnum; Digit; Lower; Upper; Punct"),
        *each(r"regexp_replace(s, '[^b\\p{@}]', '.')", "Space; Cntrl; Print; ASCII"),
        *each("s LIKE @ ('%a%', '%e%')", "ANY; ALL"),
        *each("levenshtein(s, @)", "n; 'Ann Li'; '中 é'; ''"),
        *each("concat('<', @, '>')", "i; f; m; d; ts; k > 0"),
        *each("substr(s, @)", "k; 2, k; k, k"),
        *each(
            "s LIKE @", r"'a%'; '_'; '%\_%'; '50\%%'; '%e_'; '%\\\\%'; 'two%'; ''; concat(n, '%')"
        ),
        *each(
            "s RLIKE @", r"'^a'; '\\d+$'; '(?i)ann'; '^.{3}$'; '\\s\\w'; '[^a-z ]'; '\\bLee'; 'o.l'"
        ),
        *listed(r"""
            sha2(s, 256); s || '-' || k; concat(s, NULL); concat_ws('-', s, n, NULL)
            concat_ws('', split(s, ' ')); concat_ws(',', array(s, n), 'z'); substr(d, 1, 7)
            substring(ts, 12); substring_index(s, '|', 2); substring_index(s, ' ', -1)
            substring_index(s, '|', 0); trim(BOTH 'a' FROM s); trim(LEADING 'aA' FROM s)
            regexp_extract(concat(s, '\r'), '(.*)', 1); s RLIKE '\\xc9'
            if(id % 4 = 0, concat(s, '\r'), s) RLIKE 'e$'
            regexp_replace(s, '[\\x80-\\xFF]', '?'); regexp_extract(s, '([\\w-.]+)', 1)
            s NOT LIKE 'a%'; lpad(s, 5, '*'); rpad(s, 9, 'xy'); lpad(k, 3, '0')
            rpad(s, abs(k), '中'); repeat(s, k); space(k); replace(s, 'a', 'XX')
            replace(s, '|', ''); replace(s, n, '-'); translate(s, 'an', 'é'); instr(s, 'e')
            instr(s, '字'); instr(s, n); locate('e', s); locate('e', s, 6); instr(s, 'b')
            find_in_set('b', s); find_in_set(s, 'x,a,'); s REGEXP 'a|c'
            regexp_extract(s, '(\\w+) (\\w+)', 2); regexp_extract(s, '([0-9]+)')
            regexp_extract(s, '\\d', 0); regexp_extract(s, '(a)|(e)', 2)
            regexp_extract(s, '^(.*?)[| ]', 1); regexp_replace(s, '\\s+', '_')
            regexp_replace(s, '(\\w+) (\\w+)', '$2 $1'); regexp_replace(s, '[^\\p{L}]', '\\$')
            regexp_replace(s, '^ *', '>'); regexp_replace(s, '[0-9]*', '')
            regexp_replace(s, '\\u4e2d', '\\\\'); split(s, '\\|'); split(s, ' ')
            split(s, '[,:]')[1]; split(s, '\\s+'); size(split(s, ',')); parse_url(u, 'HOST')
            parse_url(u, 'PATH'); parse_url(u, 'QUERY'); parse_url(u, 'QUERY', 'y')
            parse_url(u, 'REF'); parse_url(u, 'PROTOCOL')
        """),
    ],
    "dates": [
        *each("year(@); quarter(@); month(@); day(@); dayofmonth(@); weekofyear(@)", "d; ts; w"),
        *each("dayofweek(@); hour(@); minute(@); second(@); to_date(@)", "d; ts; w"),
        *each("hour(@); minute(@); second(@)", "substr(ts, 12); substr(ts, 12, 5); substr(ts, 13)"),
        *each("d + @; d - @", "nvl(k, 0); 1"),
        *each(
            "unix_timestamp(date_format(ts, '@'), '@')",
            "yyyy-MM-dd HH; yyyyMMddHHmm; dd-MMM-yyyy; M/d/yyyy h:mm a; yyyy-MM-dd hh:mm:ss a; "
            "yyyy-MM-dd HH:mm:ss.SSS",
        ),
        *each("last_day(@); unix_timestamp(@)", "d; ts; w"),
        *each(
            "date_add(@, k); date_sub(@, 1); add_months(@, k); datediff(@, '2024-02-01')",
            "d; ts; w",
        ),
        *each("trunc(@, 'MM'); trunc(@, 'YEAR'); trunc(@, 'Q'); next_day(@, 'MO')", "d; ts; w"),
        *each("date_format(@, 'yyyy-MM'); months_between(@, '2024-02-29'); date(@)", "d; ts; w"),
        *each(
            "@ + INTERVAL 1 MONTH; @ - INTERVAL '1' YEAR; @ + INTERVAL 36 HOURS; "
            "@ - INTERVAL (k) DAY",
            "d; ts",
        ),
        *each("extract(@ FROM ts)", "year; quarter; month; week; day; hour; minute; second"),
        *each("floor(ts TO @)", "year; quarter; month; week; day; hour; minute"),
        *each(
            "date_format(ts, '@')",
            "yyyy-ww; YYYY w; yy/M/d H:m:s; EEEE EEE E MMM MMMM; hh h a SSS; D DDD; Q QQQ; "
            r"yyyyMMdd\'T\'HH; y年 100% u",
        ),
        *each(
            "from_utc_timestamp(ts, '@'); to_utc_timestamp(ts, '@')",
            "Europe/Paris; America/New_York; UTC; PST; CST; JST; GMT+8; GMT-05:00",
        ),
        *listed("""
            ts - d; ts - TIMESTAMP '2024-03-01 00:00:00'; d - DATE '2024-01-01'; datediff(ts, d)
            months_between(ts, d); from_unixtime(b % 4000000000); from_unixtime(i, 'yyyy-MM-dd HH')
            unix_timestamp(w, 'yyyy/MM/dd'); unix_timestamp(w, 'yyyyMMdd')
            to_unix_timestamp(ts); to_unix_timestamp(w, 'dd/MM/yyyy'); INTERVAL 1 DAY + ts
            ts + (INTERVAL 5 MINUTES + INTERVAL 1 SECOND); ts - d > INTERVAL 30 DAYS
            date_format(if(k > 0, ts, TIMESTAMP '2024-12-31 23:59:59.9996'), 'yyyy-MM-dd HH SSS')
            from_unixtime(k + 2147483648); d - INTERVAL 30000 DAYS
            d + 30 days; ts - '1' year; (2) hours + ts; CAST('1999-4-01' AS DATE) + 60 days > d
            current_date > d; year(current_timestamp) > 2000; unix_timestamp() > 0
        """),
    ],
    "chars": [
        *each("c @ e; c @ s; c @ 'a'; c @ 'a  '; 'Ann Lee ' @ c", "=; <>; <; <=; >; >=; <=>"),
        *each("@(c)", "length; char_length; character_length; octet_length; reverse; md5; sha1"),
        *each("@(c)", "trim; ltrim; rtrim; initcap; isnull; isnotnull"),
        # A fetch task does not pad what these functions give. QUERIES has their padding.
        *each("concat(@(c), '>')", "upper; ucase; lower; lcase"),
        *each("concat(@, '>')", "c; c, e; c || e; concat(c, e); c, k"),
        *each("c LIKE @", "'a'; 'a %'; 'a______'; '%e'; '_'; ''; e"),
        *each("CAST(@ AS CHAR(3))", "s; c; i; m; d; k > 0; NULL"),
        *each("CAST(CAST(n AS CHAR(9)) AS @)", "INT; DOUBLE; DECIMAL(10,2); VARCHAR(2); CHAR(11)"),
        *each("CAST(n AS CHAR(9)) @ k", "+; -; *; /; %; =; <"),
        *each(
            "to_date(@); year(@); month(@); day(@); datediff(@, d); date_add(@, 1); "
            "date_sub(@, k); CAST(@ AS TIMESTAMP); d = @; d < @",
            "CAST(w AS CHAR(25))",
        ),
        *listed("""
            c; e; CAST(c AS STRING); c = 'Ann Lee too'; c = ''; c = NULL; c = concat('a', ' ')
            c = CAST(s AS VARCHAR(7)); c IN ('a ', 'Ann Lee too', ''); c NOT IN ('a', 'b')
            c IN (s, 'a'); c IN (e, 'a'); c BETWEEN 'a' AND 'b'; e BETWEEN c AND 'z'
            CASE c WHEN 'a' THEN 1 WHEN e THEN 2 END; if(k > 0, c, e); if(k > 0, c, 'x ')
            CASE WHEN k > 0 THEN c END; coalesce(c, e); nvl(c, 'x '); nullif(c, 'a'); nullif(c, e)
            greatest(c, e); least(c, e); least(c, 'b'); nullif(c, 'Ann Lee too')
            substr(c, 1, 1); substring(CAST(n AS CHAR(9)), -2)
            substr(c, k); concat_ws('|', c, e); lpad(c, 9, '*'); rpad(c, 9, '*'); repeat(c, 2)
            replace(c, ' ', '_'); translate(c, ' a', '_b'); instr(c, ' '); locate(' ', c)
            c RLIKE 'a$'; regexp_extract(c, '(.)$'); regexp_replace(c, ' ', '_'); split(c, ' ')
            array(c, e)[0]; struct(c, k).col1; named_struct('a', e).a
        """),
    ],
    "nested": [
        *each("get_json_object(j, '@')", "$.a; $.b; $.b.c; $.l; $.l[1]; $.l[2].y; $.none"),
        *each("get_json_object(j, '@')", "$.l[*]; $.l[*].y"),
        *listed("""
            array(i, k); array(s, 'x'); array(m, k); array(f); array(d); array(ts); array(k > 0)
            array(i, k)[1]; array(i, 5)[k]; map('a', i, 'b', k); map(1, s); map('a', i)['a']
            map('a', s)['z']; named_struct('a', id, 'B', s); struct(i, m)
            named_struct('a', array(k), 'b', s).a; size(array(i, k)); size(map(1, 2))
            array_contains(split(s, ' '), 'Lee'); array_contains(array(i, k), 1)
            sort_array(array(i, k, 3)); sort_array(split(s, ' ')); map_keys(map('a', i))
            map_values(map('a', i)); str_to_map(s); str_to_map(s, ',', ':')['k']
        """),
    ],
}
# Here Hive's plain code cuts an emoji in two, and its vectorised code does not.
VECTORISED = [*each("substr(s, @)", "0, 2; 1, 3; 2; -2; -3, 2; 20; -20, 5"), "substring(s, 2, 2)"]
AGGREGATES = [
    *each("sum(@); avg(@); stddev(@); var_samp(@)", "i; f; m; k * 1.5"),
    *each("min(@); max(@); count(@); count(DISTINCT @)", "i; f; m; s; d; ts; e"),
    *each("@(k)", "std; stddev_pop; stddev_samp; variance; var_pop"),
    *each("@(k, f)", "corr; covar_pop; covar_samp"),
    *each("percentile(k, @); percentile_approx(f, @)", "0.5; 0.25; 0.99; array(0.1, 0.9)"),
    *listed("""
        count(*); count(1); count(DISTINCT k, i); sum(DISTINCT k); sum(b)
        sum(if(n = 'NaN', NULL, n)); sort_array(collect_list(k)); sort_array(collect_set(s))
        datediff(max(ts), min(d)); round(avg(m), 2); sum(m) / count(*); sum(m) / sum(k)
        100.0 * count(k) / count(*); CAST(avg(m) AS STRING)
        percentile_cont(0.5) WITHIN GROUP (ORDER BY k); max(struct(nvl(k, 0), id)).col2; max(k > 0)
        size(collect_list(d)); size(collect_list(c)); size(collect_set(e))
    """),
]
WINDOWS = [
    *each("@() OVER (PARTITION BY id % 3 ORDER BY k)", "rank; dense_rank; percent_rank; cume_dist"),
    *each(
        "@ OVER (ORDER BY k DESC, id)",
        "row_number(); ntile(7); lag(s); lead(i, 2); lag(m, 1, 0); sum(m)",
    ),
    *each(
        "@ OVER (ORDER BY k DESC, id)", "first_value(i); last_value(i); last_value(i, true); avg(m)"
    ),
    *each("@ OVER (PARTITION BY id % 3 ORDER BY k)", "sum(i); count(*); max(s); avg(f)"),
    *each("lead(@) OVER (ORDER BY id)", "d, 1, '9999-12-31'; ts, 2, '2030-01-01'; m, 1, 0.0"),
    "row_number() OVER (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)",
    *each("@ OVER (ORDER BY e, id)", "row_number(); lag(c); lead(c); first_value(c); max(e)"),
    *each("@ OVER (PARTITION BY c ORDER BY id)", "count(*); last_value(e)"),
    *each("lag(@) OVER (ORDER BY id)", "f, 1, 0.5; m, 1, 1.5"),
    *each("@ OVER (PARTITION BY id % 3)", "sum(m); count(DISTINCT k); min(d); stddev(k)"),
    *each(
        "sum(k) OVER (ORDER BY id @)",
        "ROWS 2 PRECEDING; ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING; "
        "RANGE BETWEEN 3 PRECEDING AND CURRENT ROW; "
        "ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
    ),
]
QUERIES = f"""
    SELECT k, sign(f), count(*), grouping__id, grouping(k) FROM proof GROUP BY k, sign(f) WITH
    ROLLUP;

    SELECT k, d, sum(m), grouping__id FROM proof GROUP BY k, d GROUPING SETS ((k, d), k, ());

    SELECT k, s, count(*) AS c FROM proof GROUP BY CUBE (k, s) HAVING c > 1 ORDER BY c DESC, 1;

    SELECT id, p, v, e.key, e.value FROM proof LATERAL VIEW OUTER posexplode(split(s, ' ')) x AS
    p, v LATERAL VIEW explode(map('a', k)) e LATERAL VIEW inline(array(struct(i, k))) y;

    SELECT x.*, y.* FROM proof LATERAL VIEW json_tuple(j, 'a', 'b') x AS a1, b1 LATERAL VIEW
    stack(2, 'i', i + 0, 'k', k + 0) y AS name, v WHERE id IN (0, 1, 2, 4, 5, 6, 7, 8, 9, 10);

    SELECT id, x.* FROM proof LATERAL VIEW parse_url_tuple(u, 'HOST', 'PATH', 'QUERY:y') x AS
    host, path, y;

    SELECT explode(split(s, ',')) AS part FROM proof;

    WITH big AS (SELECT k, max(i) AS top FROM proof GROUP BY k) SELECT p.id, big.* FROM proof p
    FULL JOIN big ON p.i = big.top AND p.k = big.k LEFT SEMI JOIN proof q ON q.n = big.k;

    SELECT * FROM (SELECT id, k FROM proof) a LEFT JOIN (SELECT DISTINCT i, k FROM proof) b
    USING (k);

    SELECT id, (SELECT max(m) FROM proof) FROM proof p WHERE k IN (SELECT i FROM proof) AND
    EXISTS (SELECT 1 FROM proof q WHERE q.id = p.k) AND id NOT IN (SELECT id FROM proof WHERE f
    > 2);

    SELECT k FROM proof UNION SELECT m FROM proof EXCEPT SELECT i FROM proof ORDER BY k DESC;

    SELECT k, sum(sum(m)) OVER w FROM proof GROUP BY k WINDOW w AS (ORDER BY k) ORDER BY k LIMIT
    2, 4;

    SELECT p.id FROM proof p LEFT SEMI JOIN proof q ON q.i = p.k WHERE p.id > 3;

    SELECT k, i, count(*), grouping(k) FROM proof GROUP BY k, i WITH ROLLUP;

    SELECT p.c, q.e, upper(p.c), concat(p.c, q.e), count(r.id), grouping(p.c) FROM {WITH_CHARS} p
    JOIN {WITH_CHARS} q ON p.c = q.e LEFT JOIN proof r ON r.s = p.c GROUP BY p.c, q.e WITH ROLLUP;

    SELECT DISTINCT e, k > 0 FROM {SOURCE} WHERE e > 'a,' ORDER BY 1, 2 LIMIT 3;

    SELECT c, if(id < 9, c, 'x '), c FROM {SOURCE} WHERE c IN (SELECT e FROM {WITH_CHARS} x)
    UNION ALL SELECT e, e, s FROM {SOURCE} WHERE e IN (SELECT s FROM proof);

    SELECT CAST(date_sub(coalesce(max(CAST(d AS date)), DATE '2024-01-01'), 7) AS string),
    max(CAST(ts AS date)), max(CAST(w AS date)), max(CAST(s AS date)) FROM proof WHERE CAST(w AS
    date) <= DATE '2100-01-01';

    SELECT id FROM proof QUALIFY rank() OVER (ORDER BY k NULLS FIRST) < 9
""".split(";")
