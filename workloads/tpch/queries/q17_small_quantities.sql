-- The yearly revenue from lines of under a fifth of their part's usual quantity.
WITH sold AS (
  SELECT l_partkey, l_quantity, l_extendedprice
  FROM lineitem
  JOIN part ON p_partkey = l_partkey
  WHERE p_brand = 'Brand#23' AND p_container = 'MED BOX'
), usual AS (
  SELECT l_partkey, avg(l_quantity) / 5 AS fifth FROM sold GROUP BY l_partkey
)
SELECT sum(l_extendedprice) / 7 AS yearly_revenue
FROM sold
JOIN usual ON usual.l_partkey = sold.l_partkey
-- After a map join over text, Hive 4.0.1 fails or miscalculates if l_quantity is multiplied here.
WHERE l_quantity < usual.fifth
