metastore_schema_tool: >-
  org.apache.hadoop.hive.metastore.tools.{{ '' if harness_cluster_has_hive3 else 'schematool.' }}MetastoreSchemaTool

metastore_sources:
  HiveWithMetastore.java: "{{ lookup('file', 'HiveWithMetastore.java', rstrip=false) }}"
  LongProperties.java: "{{ lookup('file', 'LongProperties.java', rstrip=false) }}"
  StoreForIceberg.java: "{{ lookup('file', 'StoreForIceberg.java', rstrip=false) }}"
