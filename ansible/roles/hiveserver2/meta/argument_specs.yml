argument_specs:
  main:
    description:
      - Defines HiveServer2.
      - From group_vars it reads harness_hive_class_path and harness_java_quick_start.
      - From earlier roles it reads metastore_prepare.
    options:
      harness_trino:
        description: With Trino, the same process also serves the metastore on a port.
        type: bool
