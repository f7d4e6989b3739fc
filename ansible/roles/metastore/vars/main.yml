metastore_schema_tool: >-
  org.apache.hadoop.hive.metastore.tools.{{ '' if harness_cluster_has_hive3 else 'schematool.' }}MetastoreSchemaTool
