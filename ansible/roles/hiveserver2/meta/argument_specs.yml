argument_specs:
  main:
    description:
      - Defines HiveServer2.
      - From group_vars it reads harness_hive_bundle, harness_hive_class_path and
        harness_java_quick_start.
      - From earlier roles it reads metastore_prepare, node_addresses and node_ports.
    options:
      harness_trino:
        description: With Trino the metastore is a service. Otherwise it runs inside HiveServer2.
        type: bool
