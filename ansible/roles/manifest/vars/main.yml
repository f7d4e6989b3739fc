manifest_content:
  format: 1
  options:
    provider: "{{ harness_provider }}"
    profile: "{{ harness_profile }}"
    inventory: "{{ ansible_inventory_sources | first if harness_node_is_remote else none }}"
    workers: "{{ harness_machine_workers }}"
    metastore: "{{ harness_metastore }}"
    s3: "{{ harness_s3 }}"
    s3_region: "{{ harness_s3_region }}"
    trino: "{{ harness_trino }}"
    port_offset: "{{ harness_port_offset | int }}"
    memory_mb: "{{ harness_memory_mb }}"
  user: "{{ harness_cluster_user }}"
  bucket: "{{ 's3a://' ~ harness_store_url.rpartition('/')[2] if harness_s3 else none }}"
  services: "{{ harness_cluster_services }}"
  replication: "{{ harness_cluster_replication }}"
  task_mb: "{{ harness_task_mb }}"
  application_master_mb: "{{ harness_application_master_mb }}"
  environment:
    provider: "{{ 'ssh' if harness_node_is_remote else harness_provider }}"
    profile: "{{ harness_profile }}"
    metastore: "{{ harness_metastore }}"
    store: "{{ harness_s3 }}"
    versions: "{{ harness_stack_versions }}"
    processor: "{{ ansible_facts.machine.processor }}"
    workers: "{{ groups.workers | length }}"
    cores: "{{ harness_cluster_cores }}"
    memory_mb: "{{ harness_machine_memory_mb }}"
    yarn_memory_mb: "{{ harness_cluster_yarn_mb }}"
    settings: >-
      {{ ((hadoop_settings.values() | map(attribute='tuned', default={}) if harness_cluster_is_tuned else [{}])
          + hadoop_overrides.values() | list)
         | combine | dict2items | rejectattr('key', 'search', '(?i)password|secret') | items2dict }}
