format: 2
name: twmask
description: Face masks in stock at Taiwan's pharmacies and health centres in 2020, a file a snapshot.

tables:
  - name: twmask
    source: . # all the files of --source
    files:
      trim: true
    columns:
      - name: code # pharmacies start with 5, health centres with 2
        headers: [醫事機構代碼]
        pattern: "[0-9A-Z]{10}"
        example: "0145080011"
      - name: name
        headers: [醫事機構名稱]
      - name: address
        headers: [醫事機構地址]
      - name: tel
        headers: [醫事機構電話]
      - name: adult
        type: int
        headers: [成人口罩剩餘數, 成人口罩總剩餘數]
      - name: child
        type: int
        headers: [兒童口罩剩餘數]
      - name: dt # stays text, as the publisher spells it
        headers: [來源資料時間]
        time_formats: ["%Y/%m/%d %H:%M:%S", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S", "%Y.%m.%d %H:%M:%S"]
        one_value_per_file: true
    # Hive runs `||` on whole batches, and `replace` or a long `concat` row by row, at half the speed.
    derived:
      - name: day
        expression: substr(dt, 1, 4) || '-' || substr(dt, 6, 2) || '-' || substr(dt, 9, 2)
      - name: month
        expression: substr(dt, 1, 4) || '-' || substr(dt, 6, 2)

parameters:
  day:
    pattern: '\d{4}-\d{2}-\d{2}'
    example: "2020-02-17"
    default: SELECT day FROM twmask GROUP BY day ORDER BY count(*) DESC, day LIMIT 1
  code:
    pattern: "[0-9A-Z]{10}"
    example: "0145080011"
    default: SELECT code FROM twmask GROUP BY code ORDER BY count(*) DESC, code LIMIT 1

# Parquet is about a tenth of this text's size, so 1,024 MB of text fill most of one HDFS block.
layouts:
  text: {format: text}
  compacted: {format: text, source_mb_per_file: 128}
  parquet: {format: parquet, source_mb_per_file: 1024}
  partitioned: {format: parquet, source_mb_per_file: 1024, partition_by: [day]}
  partitioned_month: {format: parquet, source_mb_per_file: 1024, partition_by: [month], on_request: true}
  # `dt` starts with its day, so a range of `dt` prunes, and no query has to name a key.
  iceberg: {format: iceberg, partition_by: ["truncate(dt, 10)"], on_request: true, adds_queries: [day_by_range]}
