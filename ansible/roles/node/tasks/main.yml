- name: Read the machine's cores and memory
  machine_facts:

- name: Compute the ports and addresses
  ansible.builtin.set_fact:
    node_ports: >-
      {% set moved = {} -%}
      {% for service in harness_service_ports -%}
      {% for name, port in harness_service_ports[service].items() -%}
      {% set _ = moved.update({service ~ '_' ~ name: port + node_port_offset}) -%}
      {% endfor %}{% endfor %}{{ moved }}
    node_containers: "{{ node_container_names }}"
    # Where a service listens, and where the other services find it.
    node_addresses: >-
      {{ node_container_names if harness_cluster_is_bridged else dict(harness_service_ports | product([harness_node_address])) }}

- name: Check the memory
  ansible.builtin.fail:
    msg: >-
      Too little memory: the cluster needs {{ node_least_memory_mb }} MB and has {{ harness_machine_memory_mb }} MB.
      Use a machine of 8 GB or more, and no --memory below that.
  when: harness_machine_memory_mb < node_least_memory_mb

- name: Check the workers' memory
  ansible.builtin.fail:
    msg: >-
      Too little memory for {{ harness_machine_workers }} workers: each needs {{ harness_task_mb }} MB for a task, and
      {{ harness_machine_memory_mb }} MB leave it {{ [harness_node_yarn_mb, 0] | max }} MB. Ask for fewer --workers.
  when: harness_node_yarn_mb < harness_task_mb

- name: Check the disk and the ports
  preflight:
    node: "{{ harness_node_folder }}"
    marked: "{{ node_marked_folders }}"
    address: "{{ harness_node_address }}"
    ports: >-
      {{ node_ports | dict2items | selectattr('key', 'match', harness_node_service_names | join('|'))
         | rejectattr('value', 'in', node_held_ports) | items2dict }}
    disk_mb: "{{ {harness_node_folder: node_least_disk_mb} | combine({} if harness_node_is_remote else {harness_cache: node_least_cache_mb}) }}"

- name: Create the node's folders
  ansible.builtin.shell:
    cmd: |
      set -e
      umask 077
      for folder in {{ node_marked_folders | join(' ') }}; do mkdir -p $folder; touch $folder/.harness-node; done
      cd {{ harness_node_folder }}
      mkdir -p bin conf data logs run tmp
    creates: "{{ harness_node_folder }}/tmp"
