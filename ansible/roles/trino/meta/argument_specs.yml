argument_specs:
  main:
    description:
      - Defines one Trino server, with the catalogs `hive` and `iceberg` on the cluster's metastore.
      - From group_vars it reads harness_cluster_user, harness_heap_base_mb, harness_heap_percent,
        harness_java_bind_agent, harness_node_dir and harness_node_folder.
      - From earlier roles it reads node_addresses and node_ports.
    options:
      trino_settings:
        description: The lines of each of Trino's properties files, by its name.
        type: dict
      harness_home:
        description: The cluster's folder on the controller.
        type: path
