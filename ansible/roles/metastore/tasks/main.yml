- name: Check the metastore
  ansible.builtin.fail:
    msg: Hive 3 has no driver for PostgreSQL here. Use the Derby metastore.
  when: harness_cluster_has_hive3 and harness_metastore != 'derby'

- name: Render the lines that create the schema
  ansible.builtin.set_fact:
    metastore_prepare: "{{ lookup('template', 'schema.sh.j2') }}"
  tags: always # Ansible validates the service role's arguments under any --tags

- name: Run the metastore as a service
  when: "'metastore' in harness_node_service_names"
  block:
    - name: Write the metastore's files
      write_files:
        folder: "{{ harness_node_folder }}/conf"
        files:
          FitForIceberg.java: "{{ lookup('file', 'FitForIceberg.java', rstrip=false) }}"
          metastore-log4j2.properties: "{{ hadoop_conf['hive-log4j2.properties'] }}"

    - name: Define the metastore
      ansible.builtin.import_role:
        name: service
      vars:
        service_name: metastore
        service_class: org.apache.hadoop.hive.metastore.HiveMetaStore
        service_class_path: "{{ harness_hive_class_path }}"
        service_java_options: "{{ harness_java_quick_start }}"
        service_prepare: "{{ metastore_prepare }}"
        service_needs_hdfs: writable
