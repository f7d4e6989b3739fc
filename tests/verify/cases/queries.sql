-- name: stddev
-- Hive: [5.890179528336387]
SELECT stddev(qty) FROM t;

-- name: percentile
-- Hive: [2.5]
SELECT percentile(qty, 0.25) FROM t;

-- name: percentile_approx
-- Hive: [1.5]
SELECT percentile_approx(ratio, 0.5) FROM t WHERE city = 'Paris';

-- name: date_add
-- Hive: [1, '2024-02-07', '2024-01-30']
SELECT id, date_add(d, 7), date_sub(d, 1) FROM t WHERE id = 1;

-- name: add_months
-- Hive: [2, '2024-03-31']
SELECT id, add_months(d, 1) FROM t WHERE id = 2;

-- name: trunc_month
-- Right: 2024-02-01. Hive 4.0.1 gives 1970-01-01 while vectorised, and the right value with that off.
SELECT trunc(d, 'MONTH') FROM t WHERE id = 2;

-- name: date_format_week
-- Hive: [2, '2024-09']
SELECT id, date_format(d, 'yyyy-ww') FROM t WHERE id = 2;

-- name: from_unixtime_zone
-- Hive: [3, '1970-01-01 00:00:05'], also when the harness runs with TZ=Asia/Taipei.
SELECT id, from_unixtime(big) FROM t WHERE id = 3;

-- name: greatest_null
-- Hive: [6, None]
SELECT id, greatest(qty, 5) FROM t WHERE id = 6;

-- name: round_avg_decimal
-- Hive: [Decimal('34.53')]
SELECT round(avg(CAST(price AS DECIMAL(10,2))), 2) FROM t WHERE city = 'Paris';

-- name: cast_float
-- Hive: [5, 2.3333333333333335, 1.005]
SELECT id, CAST(qty AS FLOAT) / 3, CAST(ratio AS FLOAT) FROM t WHERE id = 5;

-- name: cast_double_string
-- Hive: [7, '1.23456789E7']
SELECT id, CAST(CAST(ratio AS DOUBLE) AS STRING) FROM t WHERE id = 7;

-- name: cast_varchar
-- Hive: [1, 'Ann']
SELECT id, CAST(name AS VARCHAR(3)) FROM t WHERE id = 1;

-- name: substr_zero
-- Hive: [1, 'An']
SELECT id, substr(name, 0, 2) FROM t WHERE id = 1;

-- name: regexp_replace_group
-- Hive: [1, 'Lee Ann']
SELECT id, regexp_replace(name, '(\\w+) (\\w+)', '$2 $1') FROM t WHERE id = 1;

-- name: split_array
-- Hive: [2, '["a","b"]']
SELECT id, split(tags, '\\|') FROM t WHERE id = 2;

-- name: named_struct
-- Hive: [2, '{"a":2,"b":"bob"}']
SELECT id, named_struct('a', id, 'b', name) FROM t WHERE id = 2;

-- name: string_equals_number
-- Hive: no row.
SELECT id FROM t WHERE id IN (1, 3, 7) AND code = 4;

-- name: timestamp_difference
-- Hive: ['1766 08:45:30.500000000']
SELECT max(ts) - min(ts) FROM t;

-- name: hash_sample
-- Hive: [6]
SELECT count(*) FROM t WHERE abs(hash(id)) % 2 = 0;

-- name: row_number_ties
-- Ids 1, 2 and 7 are all right.
SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY city ORDER BY year(d) DESC) AS rn FROM t WHERE city = 'Paris') x WHERE rn = 1;

-- name: sort_by_limit
-- Right: ids 2, 10, 1.
SELECT id, qty FROM t WHERE qty IS NOT NULL SORT BY qty DESC LIMIT 3;
