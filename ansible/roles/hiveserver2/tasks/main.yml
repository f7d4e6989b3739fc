- name: Define HiveServer2
  ansible.builtin.import_role:
    name: service
  vars:
    service_name: hiveserver2
    service_class: "{{ 'HiveWithMetastore' if harness_trino else 'org.apache.hive.service.server.HiveServer2' }}"
    service_class_path: "{{ harness_hive_class_path }}"
    service_java_options: "{{ harness_java_quick_start }} -XX:ReservedCodeCacheSize=240m" # the JVM's default, which TieredStopAtLevel=1 would reduce
    service_prepare: "{{ metastore_prepare }}"
    service_needs_hdfs: writable
