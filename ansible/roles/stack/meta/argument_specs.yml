argument_specs:
  main:
    description:
      - Downloads the programs into the cache, and installs them on the node.
      - From group_vars it reads harness_cluster_has_hive3, harness_cluster_in_docker,
        harness_node_folder, harness_node_is_remote, harness_node_root and
        harness_node_service_names.
    options:
      stack_record_checksums:
        description: Record the jars' checksums instead of checking them.
        type: bool
      harness_home:
        description: The cluster's folder on the controller.
        type: path
      harness_cache:
        description: The folder for downloads, which clusters share.
        type: path
      harness_hive:
        description: HiveServer2's version. 3.1.3 is downloaded separately.
        choices: [4.0.1, 3.1.3]
      harness_s3:
        description: C(own), a bucket's URL, or null for no object store.
