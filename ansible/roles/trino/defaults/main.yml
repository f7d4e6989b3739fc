trino_shared:
  hive.metastore.uri: thrift://{{ node_addresses.hiveserver2 }}:{{ node_ports.trino_metastore }}
  fs.hadoop.enabled: "true"
  hive.config.resources: "{{ harness_node_dir }}/conf/hdfs-site.xml"
  # Trino's own S3 client would look for credentials by itself. Hadoop's is not among its jars, so
  # with this, a file in S3 is an error and no request is made.
  hive.s3-file-system-type: HADOOP_DEFAULT

trino_settings:
  etc/config:
    node.environment: harness
    node.id: harness
    node.internal-address: "{{ node_addresses.trino }}"
    http-server.http.port: "{{ node_ports.trino_main }}"
    http-server.log.enabled: "false"
    discovery.uri: http://{{ node_addresses.trino }}:{{ node_ports.trino_main }}
    plugin.dir: "{{ harness_node_dir }}/trino/plugin"
    # The default is 30% of the heap, but the queries run one at a time.
    query.max-memory-per-node: 60%
    query.max-history: 20
    query.min-expire-age: 1m
  # A cache would give a false timing, and a false count of bytes.
  etc/catalog/hive: >-
    {{ trino_shared | combine({'connector.name': 'hive', 'hive.metastore-stats-cache-ttl': '0s',
                               'hive.timestamp-precision': 'MICROSECONDS'}) }}
  # A commit replaces the table's pointer only if it is unchanged, so it needs no lock. Hive's locks
  # deadlock on Derby when two commits meet.
  etc/catalog/iceberg: >-
    {{ trino_shared | combine({'connector.name': 'iceberg', 'iceberg.metadata-cache.enabled': 'false',
                               'iceberg.max-partitions-per-writer': 1000, 'iceberg.hive-catalog.locking-enabled': 'false'}) }}
