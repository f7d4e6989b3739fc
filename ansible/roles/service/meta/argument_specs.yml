argument_specs:
  main:
    description:
      - Defines one service, as a launcher script and a supervisor program.
      - From group_vars it reads harness_cluster_user, harness_hadoop_class_path,
        harness_heap_base_mb, harness_heap_percent, harness_home, harness_java_bind_agent,
        harness_java_options, harness_master, harness_node_dir, harness_node_folder,
        harness_node_service_names and harness_stack_link.
      - From earlier roles it reads hadoop_conf, stack_bundles, and the master's node_addresses and
        node_ports.
    options:
      service_name:
        description: A key of `harness_service_ports`.
        required: true
      service_launcher:
        description: The launcher script. By default, a Java launcher built from the options below.
      service_class:
        description: The main class.
      service_class_path:
        description: The class path. By default, Hadoop's.
        type: list
      service_java_options:
        description: Options for this JVM alone.
      service_prepare:
        description: Shell lines that run before every start. `java_main CLASS ARGS` runs a tool.
      service_needs_hdfs:
        description: The state of HDFS to wait for before the start.
        choices: ["", listening, writable]
      service_users:
        description: The user that each service acts as in HDFS and YARN, if not the cluster's user.
        type: dict
