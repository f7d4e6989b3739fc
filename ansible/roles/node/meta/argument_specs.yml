# In every role, the options are what a user or a caller sets. Derived variables are only named in
# the description, because validation evaluates each option, and some need facts from this role.
argument_specs:
  main:
    description:
      - Checks the host and creates the node's folders. Sets the facts ansible_facts.machine,
        node_addresses, node_containers and node_ports.
      - From group_vars it reads harness_cluster_in_docker, harness_cluster_is_bridged,
        harness_machine_memory_mb, harness_machine_workers, harness_node_address, harness_node_folder,
        harness_node_is_remote, harness_node_root, harness_node_service_names, harness_node_yarn_mb,
        harness_service_ports, harness_task_mb and harness_worker_service_names.
    options:
      node_least_memory_mb:
        description: The memory that the machine must have.
        type: int
      node_least_disk_mb:
        description: The free disk space that the node's folder must have.
        type: int
      node_least_cache_mb:
        description: The free disk space that the download cache must have.
        type: int
      node_held_ports:
        description: Ports that this cluster's containers already hold. They are not checked.
        type: list
        elements: int
      harness_cache:
        description: The folder for downloads, which clusters share.
        type: path
      harness_port_offset:
        description: Added to every port.
        type: int
