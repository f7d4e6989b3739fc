format: 2
name: nasdaq
description: Generated daily prices of made-up stocks, a file for each first letter of the symbol.

tables:
  - name: nasdaq
    source: . # all the files of --source
    files:
      trim: true
    columns:
      - {name: exchange}
      - {name: symbol, headers: [stock_symbol]}
      - {name: date, type: date}
      - {name: open, type: double, headers: [stock_price_open]}
      - {name: high, type: double, headers: [stock_price_high]}
      - {name: low, type: double, headers: [stock_price_low]}
      - {name: close, type: double, headers: [stock_price_close]}
      - {name: volume, type: bigint, headers: [stock_volume]}
      - {name: adjusted_close, type: double, headers: [adj_close, stock_price_adj_close]}
    derived:
      - name: year
        type: int
        expression: year(`date`)

layouts:
  text: {format: text}
  parquet: {format: parquet, source_mb_per_file: 512}
  partitioned: {format: parquet, source_mb_per_file: 512, partition_by: [year]}
