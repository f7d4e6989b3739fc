argument_specs:
  main:
    description:
      - Defines SeaweedFS as the object store, and generates its keys. Takes no options.
      - From group_vars it reads harness_node_dir, harness_node_folder, harness_stack_link and
        harness_store_own_bucket.
      - From earlier roles it reads node_addresses and node_ports.
