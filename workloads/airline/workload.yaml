format: 2
name: airline
description: Domestic flights in the United States and their delays, a file a year.

tables:
  - name: airline
    source: . # all the files of --source
    files:
      trim: true
    # Times of day are numbers, 1948 for 19:48. Delays and durations are in minutes.
    columns:
      - {name: year, type: int}
      - {name: month, type: int}
      - {name: day_of_month, type: int}
      - {name: day_of_week, type: int}
      - {name: dep_time, type: int, missing: [NA, ""]}
      - {name: crs_dep_time, type: int, missing: [NA, ""]}
      - {name: arr_time, type: int, missing: [NA, ""]}
      - {name: crs_arr_time, type: int, missing: [NA, ""]}
      - {name: unique_carrier}
      - {name: flight_num, type: int, missing: [NA, ""]}
      - {name: tail_num, missing: [NA, ""]}
      - {name: actual_elapsed_time, type: int, missing: [NA, ""]}
      - {name: crs_elapsed_time, type: int, missing: [NA, ""]}
      - {name: air_time, type: int, missing: [NA, ""]}
      - {name: arr_delay, type: int, missing: [NA, ""]}
      - {name: dep_delay, type: int, missing: [NA, ""]}
      - {name: origin}
      - {name: dest}
      - {name: distance, type: int, missing: [NA, ""]}
      - {name: taxi_in, type: int, missing: [NA, ""]}
      - {name: taxi_out, type: int, missing: [NA, ""]}
      - {name: cancelled, type: int}
      - {name: cancellation_code, missing: [NA, ""]}
      - {name: diverted, type: int}
      - {name: carrier_delay, type: int, missing: [NA, ""]}
      - {name: weather_delay, type: int, missing: [NA, ""]}
      - {name: nas_delay, type: int, missing: [NA, ""]}
      - {name: security_delay, type: int, missing: [NA, ""]}
      - {name: late_aircraft_delay, type: int, missing: [NA, ""]}

layouts:
  text: {format: text}
  parquet: {format: parquet, source_mb_per_file: 512}
  partitioned: {format: parquet, source_mb_per_file: 512, partition_by: [year]}
