-- The same answer as day_by_time, from a range of the timestamp. Only Iceberg prunes on that.
SELECT substr(dt, 12, 8) AS time_of_day, sum(adult) AS adult
FROM twmask
WHERE dt BETWEEN replace('${day}', '-', '/') || ' 00:00:00' AND replace('${day}', '-', '/') || ' 23:59:59'
GROUP BY substr(dt, 12, 8)
ORDER BY time_of_day
