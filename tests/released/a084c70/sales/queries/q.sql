SELECT day, sum(n) FROM sales WHERE n > 1 GROUP BY day
