format: 2
name: orders
description: Generated orders over 31 days, with the older days in HDFS or in an object store.

tables:
  - name: orders
    source: . # all the files of --source
    columns:
      - {name: order_id, type: bigint}
      - {name: seller_id, type: int}
      - {name: price, type: "decimal(8,2)"}
      - {name: tag}
      - {name: dt, pattern: '\d{4}-\d{2}-\d{2}', example: "2024-01-31"}

parameters:
  newest: {default: SELECT max(dt) FROM orders}
  oldest: {default: SELECT min(dt) FROM orders}

layouts:
  text: {format: text}
  hot: {format: parquet, source_mb_per_file: 1024, partition_by: [dt]}
  mixed: {format: parquet, source_mb_per_file: 1024, partition_by: [dt], keep_newest: 7}
  cold: {format: parquet, source_mb_per_file: 1024, partition_by: [dt], keep_newest: 0}
