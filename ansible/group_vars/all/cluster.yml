# The user's options. Set them with `-e`.
harness_home: "{{ lookup('env', 'HARNESS_HOME') or '~/.local/share/harness' | expanduser }}"
harness_cache: "{{ lookup('env', 'HARNESS_CACHE') or '~/.cache/harness' | expanduser }}"
harness_provider: native # or docker
harness_profile: tuned # or stock
harness_hive: 4.0.1 # or 3.1.3, on MapReduce, to test the client against
harness_workers: 1 # local workers; an inventory of remote hosts lists its own
harness_metastore: derby # or postgres
harness_s3: null # `own`, or a bucket's URL
harness_s3_region: us-east-1
harness_trino: false
harness_port_offset: 0
harness_memory_mb: null # the limit for each machine; null means all its memory

# A node is one inventory host. It has one folder for its settings and data, and its own services.
harness_cluster_nodes: "{{ (groups.master + groups.workers) | unique }}"
harness_cluster_is_tuned: "{{ harness_profile == 'tuned' }}"
harness_cluster_in_docker: "{{ harness_provider == 'docker' }}"
# Containers use this machine's network, so that a service can see which account connects.
# The exception is a cluster from an earlier release, on an engine that cannot share that network.
harness_cluster_is_bridged: false
harness_cluster_has_hive3: "{{ harness_hive == '3.1.3' }}"
harness_cluster_most_local_workers: 8
harness_master: "{{ hostvars[groups.master[0]] }}"

# Every service acts as this user in HDFS and YARN, whoever started it.
harness_cluster_user: harness

harness_node_is_remote: "{{ ansible_connection | default('ssh') != 'local' }}"
harness_node_address: "{{ ansible_host | default(inventory_hostname) if harness_node_is_remote else 'localhost' }}"

# `harness_node_folder` is the path on the host, where the roles write. `harness_node_dir` is the
# same folder as the services see it. The two differ only in Docker.
harness_node_root: >-
  {{ harness_dir | default(ansible_facts.machine.home ~ '/.local/share/harness') if harness_node_is_remote
     else harness_home ~ ('/docker' if harness_cluster_in_docker else '') }}
harness_node_folder: "{{ harness_node_root }}/nodes/{{ inventory_hostname }}"
harness_node_dir: "{{ '/harness/nodes/' ~ inventory_hostname if harness_cluster_in_docker else harness_node_folder }}"
