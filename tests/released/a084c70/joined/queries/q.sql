SELECT name, sum(n) FROM orders JOIN items ON orders.id = items.id GROUP BY name
