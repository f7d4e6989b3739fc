format: 2
name: customers
description: Seven made-up customers, for a first lesson.

tables:
  - name: customers
    source: . # all the files of --source
    columns:
      - {name: id, type: int}
      - {name: name}
      - {name: age, type: int}
      - {name: address}
      - {name: salary, type: double}

parameters:
  salary:
    pattern: '\d+(\.\d+)?'
    example: "5000"
    default: SELECT cast(avg(salary) AS INT) FROM customers

layouts:
  text: {format: text}
  compacted: {format: text, source_mb_per_file: 128}
  parquet: {format: parquet, source_mb_per_file: 1024}
  partitioned: {format: parquet, source_mb_per_file: 1024, partition_by: [address]}
