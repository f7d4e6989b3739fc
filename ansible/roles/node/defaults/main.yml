node_least_memory_mb: 7000 # an 8 GB machine reports about 7,700
node_least_disk_mb: 2048
node_least_cache_mb: "{{ 0 if (harness_cache ~ '/stack') is directory else 2048 }}"

node_worker_index: "{{ groups.workers.index(inventory_hostname) if 'workers' in group_names else 0 }}"
# Workers on one machine need different ports, so each adds 10 to the offset.
node_port_offset: "{{ harness_port_offset | int + (0 if harness_node_is_remote else 10 * node_worker_index) }}"
# The port check skips these, because this cluster's own containers already hold them.
node_held_ports: []
node_container_names: >-
  {% set found = {} -%}
  {% for name in harness_service_ports -%}
  {% set _ = found.update({name: name ~ (node_worker_index + 1 if name in harness_worker_service_names else '')}) -%}
  {% endfor %}{{ found }}

# These folders get the marker file .harness-node. To protect the user's files, `up` and `destroy` do not
# touch a folder that has files but no marker.
node_marked_folders: "{{ ([harness_node_root] if harness_cluster_in_docker else []) + [harness_node_folder] }}"
