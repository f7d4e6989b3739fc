# Heaps and YARN's memory scale with the machine. `machine` comes from the machine_facts module.
harness_machine_cores: "{{ ansible_facts.machine.cores }}"
harness_machine_memory_mb: "{{ [ansible_facts.machine.memory_mb, harness_memory_mb or ansible_facts.machine.memory_mb] | map('int') | min }}"
harness_machine_workers: "{{ 1 if harness_node_is_remote else groups.workers | length }}"
harness_machine_service_names: "{{ harness_node_service_names if harness_node_is_remote else harness_master_service_names + harness_worker_service_names * harness_machine_workers }}"

# Each service's heap, in percent of the memory. Only 32 GB count, because larger heaps do not help.
harness_heap_percent:
  {postgres: 1, s3: 1, namenode: 5, resourcemanager: 3, historyserver: 3, hiveserver2: 13, trino: 16, datanode: 3, nodemanager: 3}
harness_heap_base_mb: "{{ [harness_machine_memory_mb, 32768] | min }}"
harness_machine_heaps_mb: "{{ harness_heap_base_mb * (harness_machine_service_names | map('extract', harness_heap_percent) | sum) // 100 }}"

# A machine's workers share the rest of its memory, minus 1.5 GB for JVM overhead, the harness and the OS.
harness_node_free_mb: "{{ (harness_machine_memory_mb - harness_machine_heaps_mb - 1536) // harness_machine_workers // 256 * 256 }}"
harness_node_yarn_mb: "{{ harness_node_free_mb if harness_cluster_is_tuned else [harness_node_free_mb, 8192] | min }}"
harness_node_cores: "{{ [harness_machine_cores // harness_machine_workers, 1] | max }}"

# The same on every machine: Parquet sizes its row groups by the heap, and files must not differ.
harness_task_mb: "{{ 1280 if harness_cluster_is_tuned else 1024 }}"
harness_application_master_mb: "{{ 768 if harness_cluster_is_tuned else 1024 }}"

# The limit for concurrent tasks. More tasks than cores would only add JVM starts and timing noise.
harness_cluster_cores: "{{ groups.workers | map('extract', hostvars, 'harness_node_cores') | sum if harness_node_is_remote else harness_machine_cores }}"
harness_cluster_yarn_mb: "{{ groups.workers | map('extract', hostvars, 'harness_node_yarn_mb') | sum }}"
harness_cluster_replication: "{{ [groups.workers | length, 3] | min }}"
