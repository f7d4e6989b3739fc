database: outside
format: 1
hiveserver2:
  host: localhost
  port: 13300
user: harness
webhdfs: http://localhost:13170
