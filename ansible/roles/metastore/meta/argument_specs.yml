argument_specs:
  main:
    description:
      - Sets the fact metastore_prepare, the lines that create the schema at the first start.
      - With Trino it defines the metastore as a service. Otherwise it runs inside HiveServer2.
      - From group_vars it reads harness_cluster_has_hive3, harness_cluster_user,
        harness_hive_bundle, harness_hive_class_path, harness_java_quick_start, harness_node_folder
        and harness_node_service_names.
      - From earlier roles it reads hadoop_conf, node_addresses and node_ports.
    options:
      harness_metastore:
        description: C(derby) or C(postgres). Hive 3 takes only C(derby).
      harness_trino:
        description: Whether the cluster has Trino.
        type: bool
