argument_specs:
  main:
    description:
      - Writes the Docker build context and the Compose file. It starts nothing.
      - From group_vars it reads harness_cluster_is_bridged, harness_cluster_nodes,
        harness_cluster_services, harness_cluster_user, harness_java_quick_start, harness_node_dir
        and harness_node_root.
      - From earlier roles it reads node_addresses, node_ports and stack_bundles.
    options:
      compose_project:
        description: The name of the Compose project, its image and its network.
      compose_base_image:
        description: The image to build on. It needs glibc, bash and util-linux.
      compose_stateful:
        description: The services that get a volume.
        type: list
        elements: str
      harness_home:
        description: The cluster's folder on the controller.
        type: path
      harness_trino:
        description: Whether the cluster has Trino.
        type: bool
      harness_metastore:
        description: C(derby) or C(postgres).
