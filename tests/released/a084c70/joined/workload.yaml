# Written by `harness init`, and yours to edit. docs/workloads.md explains each key.
format: 2

name: joined

source: ../files

# Queries call each table by its `name`. An `unchanged` one is alike in all layouts.
# `headers` are a column's names in the files; `missing` texts mean NULL.
tables:
  - name: orders
    source: orders.csv
    columns:
      - {name: id, type: bigint, missing: ['']}
      - {name: n, type: bigint, missing: ['']}

  - name: items
    source: items.csv
    columns:
      - {name: id, type: bigint, missing: ['']}
      - {name: name}

# `harness bench --explore` also tries partitions and sort orders.
layouts:
  text: {format: text}
  compacted: {format: text, source_mb_per_file: 128}
  parquet: {format: parquet, source_mb_per_file: 1024}
  orc: {format: orc, source_mb_per_file: 1024}
