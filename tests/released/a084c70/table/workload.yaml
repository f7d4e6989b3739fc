# Written by `harness init`, and yours to edit. docs/workloads.md explains each key.
format: 1

# What the queries in queries/ call the table.
name: sales

# It is only read, and stands in reports as the layout `current`.
table:
  name: default.sales

columns:
  - {name: n, type: int}
  - {name: day}

# `harness bench --explore` also tries partitions and sort orders.
# The format `table` keeps the table's own format, SerDe and compression.
layouts:
  current: {format: table}
  compacted:
    format: table
    source_mb_per_file: 256
    partition_by: [day]
  parquet:
    format: parquet
    source_mb_per_file: 1024
    partition_by: [day]
  orc:
    format: orc
    source_mb_per_file: 1024
    partition_by: [day]
