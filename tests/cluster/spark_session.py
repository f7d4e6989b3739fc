"""Runs in Spark 4's own Python. It answers each line of Python with the JSON of its value."""

import json
import sys

from pyspark.sql import SparkSession

metastore, libraries = sys.argv[1:]
settings = {
    "spark.master": "local[1]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.hive.metastore.version": "4.0.1",
    "spark.sql.hive.metastore.jars": "path",
    "spark.sql.hive.metastore.jars.path": libraries,
    "spark.hadoop.hive.metastore.uris": metastore,
}
spark = SparkSession.builder.config(map=settings).enableHiveSupport().getOrCreate()
for line in sys.stdin:
    try:
        answer = {"value": eval(json.loads(line), {"spark": spark})}
    except Exception as error:
        answer = {"error": str(error)[:500]}
    print("ANSWER", json.dumps(answer, default=str), flush=True)
