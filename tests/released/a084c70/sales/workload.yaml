# Written by `harness init`, and yours to edit. docs/workloads.md explains each key.
format: 1

# What the queries in queries/ call the table.
name: sales

source: ../sales.csv

# `headers` are a column's names in the files; `missing` texts mean NULL.
columns:
  - {name: day, type: date, missing: ['']}
  - {name: n, type: bigint, missing: ['']}

# `harness bench --explore` also tries partitions and sort orders.
layouts:
  text: {format: text}
  compacted: {format: text, source_mb_per_file: 128}
  parquet: {format: parquet, source_mb_per_file: 1024}
  orc: {format: orc, source_mb_per_file: 1024}
