"""A Spark application in local mode that leaves an event log. Arguments: KEY=VALUE…

After its own work it serves SQL through the Thrift server, until its input ends.
"""

import sys
from contextlib import suppress

from pyspark.sql import SparkSession
from pyspark.sql.functions import col

builder = SparkSession.builder.master("local[1]").appName("nightly").enableHiveSupport()
for key, value in (each.split("=", 1) for each in sys.argv[1:]):
    builder = builder.config(key, value)
spark = builder.getOrCreate()

spark.sql("CREATE DATABASE shop")
spark.sql(
    "CREATE TABLE shop.sales (id BIGINT, city STRING, price DECIMAL(9,2), sold DATE, at TIMESTAMP,"
    " tags ARRAY<STRING>, zip STRING, paid BOOLEAN) PARTITIONED BY (dt STRING) STORED AS PARQUET"
)
spark.sql(
    "CREATE TABLE shop.notes (id BIGINT, note STRING) PARTITIONED BY (dt STRING) STORED AS TEXTFILE"
)
spark.sql(
    "INSERT OVERWRITE TABLE shop.sales PARTITION (dt='2024-01-01') SELECT id,"
    " IF(id % 2 = 0, 'Oslo', 'Rio, RJ'), id, DATE '2024-01-01', TIMESTAMP '2024-01-01 10:00:00',"
    " array('a'), '007', true FROM range(100)"
)
spark.conf.set("spark.sql.shuffle.partitions", "3")
spark.conf.set("spark.sql.catalog.lake.password", "hunter2")
spark.conf.set("hive.exec.dynamic.partition.mode", "nonstrict")
sales = spark.table("shop.sales")
sales.select("id", "city", "dt").write.insertInto("shop.notes")
notes = spark.table("shop.notes")
sales.where("dt = '2024-01-01' AND city = 'Rio, RJ' AND id > 10").select("price").collect()
sales.where("zip = '007' AND price <= 5.5 AND sold >= '2024-01-01' AND paid").select(
    "tags"
).collect()
sales.where("at < '2024-01-02 00:00:00' AND (city LIKE 'Os%' OR id IS NULL)").count()
sales.where(col("id").isin(*range(1000, 1060))).select("city").collect()
sales.where("dt IN ('2024-01-01', '2024-01-02') AND city != 'x'").select("id").collect()
sales.where("substr(dt, 1, 4) = '2024'").select("id").collect()
sales.join(notes.where("dt >= '2024'"), "id").groupBy("note").sum("price").collect()
sales.where("id < 5").write.partitionBy("city").saveAsTable("shop.copy")
sales.where("id < 6").write.mode("append").partitionBy("city").saveAsTable("shop.copy")
spark.sql("CREATE TABLE shop.texts STORED AS TEXTFILE AS SELECT id FROM shop.sales WHERE id < 7")
with suppress(Exception):
    sales.selectExpr("raise_error(city)").collect()
wide = ", ".join(f"c{n} INT" for n in range(30))
spark.sql(f"CREATE TABLE shop.wide ({wide}) STORED AS TEXTFILE")
spark.table("shop.wide").where("c1 > 5").collect()
cached = sales.where("id = 42").select("zip").cache()
cached.collect()
cached.collect()

server = spark._jvm.org.apache.spark.sql.hive.thriftserver.HiveThriftServer2
server.startWithContext(spark._jsparkSession.sqlContext())
print("ready", flush=True)
sys.stdin.read()
spark.stop()
