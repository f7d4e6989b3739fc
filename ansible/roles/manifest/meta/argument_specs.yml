argument_specs:
  main:
    description:
      - Writes cluster.json, which describes the cluster to the harness.
      - From group_vars it reads harness_application_master_mb, harness_cluster_cores,
        harness_cluster_is_tuned, harness_cluster_replication, harness_cluster_services,
        harness_cluster_user, harness_cluster_yarn_mb, harness_machine_memory_mb,
        harness_machine_workers, harness_node_is_remote, harness_stack_versions, harness_store_url
        and harness_task_mb.
      - From earlier roles it reads ansible_facts.machine, hadoop_overrides and hadoop_settings.
    options:
      harness_home:
        description: The cluster's folder on the controller.
        type: path
      harness_provider:
        description: C(native) or C(docker).
      harness_profile:
        description: C(tuned) or C(stock).
      harness_metastore:
        description: C(derby) or C(postgres).
      harness_s3:
        description: C(own), a bucket's URL, or null for no object store.
      harness_s3_region:
        description: The bucket's region.
      harness_trino:
        description: Whether the cluster has Trino.
        type: bool
      harness_port_offset:
        description: Added to every port.
        type: int
      harness_memory_mb:
        description: The most memory to use on each machine, or null for all of it.
        type: int
