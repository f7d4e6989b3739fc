argument_specs:
  main:
    description:
      - Writes the configuration files of Hadoop, Tez and Hive, and sets the fact hadoop_conf. The
        settings are in defaults/main/.
      - From group_vars it reads harness_application_master_mb, harness_cluster_cores,
        harness_cluster_has_hive3, harness_cluster_is_tuned, harness_cluster_replication,
        harness_cluster_user, harness_java_quick_start, harness_master, harness_node_address,
        harness_node_access, harness_node_cores, harness_node_dir, harness_node_folder,
        harness_node_yarn_mb, harness_stack_versions, harness_store_settings and harness_task_mb.
      - From earlier roles it reads node_addresses and node_ports.
    options:
      hadoop_overrides:
        description: Your own settings, by file name without C(.xml). They override all others.
        type: dict
      harness_metastore:
        description: C(derby) or C(postgres).
      harness_s3:
        description: C(own), a bucket's URL, or null for no object store.
