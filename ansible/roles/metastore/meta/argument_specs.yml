argument_specs:
  main:
    description:
      - Sets the fact metastore_prepare, the lines that create the schema at the first start.
      - The metastore runs inside HiveServer2. With Trino, the lines also compile the class
        HiveWithMetastore, which serves it on a port.
      - From group_vars it reads harness_cluster_has_hive3, harness_cluster_user,
        harness_hive_bundle and harness_node_folder.
      - From earlier roles it reads node_addresses and node_ports.
    options:
      harness_metastore:
        description: C(derby) or C(postgres). Hive 3 takes only C(derby).
      harness_trino:
        description: Whether the cluster has Trino.
        type: bool
