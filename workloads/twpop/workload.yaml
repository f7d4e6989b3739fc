format: 2
name: twpop
description: The population of Taiwan's townships, a file a year. Too small for any layout to help.

tables:
  - name: twpop
    source: . # all the files of --source
    files:
      trim: true
    columns:
      - name: year # of the Republic of China: 102 is 2013
        type: int
        headers: [statistic_yyy, 統計年]
      - name: township
        headers: [site_id, 區域別]
      - name: total
        type: int
        headers: [people_total, 年底人口數]
        missing: […]
      - name: area # in square kilometres
        type: double
        headers: [土地面積]
      - name: density
        type: int
        headers: [population_density, 人口密度]
        missing: […]

parameters:
  year:
    pattern: '\d{2,3}'
    example: "110"
    default: SELECT max(year) FROM twpop

layouts:
  text: {format: text}
  parquet: {format: parquet, source_mb_per_file: 1024}
  static_text: {format: text, source_mb_per_file: 128, partition_by: [year], partitioning: static}
  dynamic_text: {format: text, source_mb_per_file: 128, partition_by: [year]}
  static_parquet: {format: parquet, source_mb_per_file: 1024, partition_by: [year], partitioning: static}
  dynamic_parquet: {format: parquet, source_mb_per_file: 1024, partition_by: [year]}
