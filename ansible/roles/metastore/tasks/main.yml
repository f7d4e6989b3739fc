- name: Check the metastore
  ansible.builtin.fail:
    msg: Hive 3 has no driver for PostgreSQL here. Use the Derby metastore.
  when: harness_cluster_has_hive3 and harness_metastore != 'derby'

- name: Render the lines that prepare the metastore
  ansible.builtin.set_fact:
    metastore_prepare: "{{ lookup('template', 'schema.sh.j2') ~ (lookup('template', 'server.sh.j2') if harness_trino else '') }}"
  tags: always # Ansible validates the service role's arguments under any --tags

- name: Write the sources of the metastore's server
  write_files:
    folder: "{{ harness_node_folder }}/conf"
    files: "{{ metastore_sources }}"
  when: harness_trino
