format: 2
name: nycrash
description: Motor vehicle collisions in New York City. Partitions by day make thousands of tiny files.

tables:
  - name: nycrash
    source: . # all the files of --source
    files:
      trim: true
    columns:
      - name: crash_date # stays text, as the publisher spells it
        time_formats: ["%m/%d/%Y", "%Y-%m-%d", "%Y-%m-%dT%H:%M:%S.%f"]
      - name: crash_time # 7:05 is stored as 07:05, so that times sort as text
        time_formats: ["%H:%M"]
      - {name: borough, missing: [""]}
      - {name: zip_code, missing: [""]}
      - {name: latitude, type: double, missing: [""]}
      - {name: longitude, type: double, missing: [""]}
      - {name: location, missing: [""]}
      - {name: on_street_name, missing: [""]}
      - {name: cross_street_name, missing: [""]}
      - {name: off_street_name, missing: [""]}
      - {name: persons_injured, type: int, headers: [number of persons injured], missing: [""]}
      - {name: persons_killed, type: int, headers: [number of persons killed], missing: [""]}
      - {name: pedestrians_injured, type: int, headers: [number of pedestrians injured], missing: [""]}
      - {name: pedestrians_killed, type: int, headers: [number of pedestrians killed], missing: [""]}
      - {name: cyclist_injured, type: int, headers: [number of cyclist injured], missing: [""]}
      - {name: cyclist_killed, type: int, headers: [number of cyclist killed], missing: [""]}
      - {name: motorist_injured, type: int, headers: [number of motorist injured], missing: [""]}
      - {name: motorist_killed, type: int, headers: [number of motorist killed], missing: [""]}
      - {name: contributing_factor_vehicle_1, missing: [""]}
      - {name: contributing_factor_vehicle_2, missing: [""]}
      - {name: contributing_factor_vehicle_3, missing: [""]}
      - {name: contributing_factor_vehicle_4, missing: [""]}
      - {name: contributing_factor_vehicle_5, missing: [""]}
      - {name: collision_id, type: bigint}
      - {name: vehicle_type_code_1, missing: [""]}
      - {name: vehicle_type_code_2, missing: [""]}
      - {name: vehicle_type_code_3, missing: [""]}
      - {name: vehicle_type_code_4, missing: [""]}
      - {name: vehicle_type_code_5, missing: [""]}
    derived:
      - name: day
        expression: substr(crash_date, 7, 4) || '-' || substr(crash_date, 1, 2) || '-' || substr(crash_date, 4, 2)
      - name: month
        expression: substr(crash_date, 7, 4) || '-' || substr(crash_date, 1, 2)

parameters:
  day:
    pattern: '\d{4}-\d{2}-\d{2}'
    example: "2022-01-14"
    default: SELECT day FROM nycrash GROUP BY day ORDER BY count(*) DESC, day LIMIT 1

layouts:
  text: {format: text}
  parquet: {format: parquet, source_mb_per_file: 512}
  partitioned_month: {format: parquet, source_mb_per_file: 512, partition_by: [month]}
  partitioned_day: {format: parquet, source_mb_per_file: 512, partition_by: [day]}
