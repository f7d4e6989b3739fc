argument_specs:
  main:
    description:
      - Sets up Hadoop's command-line tools, Pig and Spark on the controller.
      - From group_vars it reads harness_cluster_user, harness_controller_access,
        harness_java_options and harness_java_quick_start.
      - From earlier roles it reads hadoop_conf, stack_bundles, stack_cache and stack_digest.
    options:
      client_dir:
        description: The folder for the tools' settings and launcher.
        type: path
      client_settings:
        description: The Hadoop configuration files that the tools get.
        type: list
        elements: str
      harness_home:
        description: The cluster's folder on the controller.
        type: path
      harness_s3:
        description: C(own), a bucket's URL, or null for no object store.
