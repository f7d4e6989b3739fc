harness_stack_link: "{{ harness_node_dir }}/stack"
harness_stack_versions: {hadoop: 3.3.6, hive: "{{ harness_hive }}", tez: 0.10.4, pig: 0.18.0, java: "8"}

harness_hadoop_class_path: ["{{ harness_node_dir }}/conf", "{{ harness_stack_link }}/lib/hadoop/*"]

# For every JVM of the cluster, YARN's containers included.
harness_java_options: "{{ harness_java_required + (harness_java_tuned if harness_cluster_is_tuned else []) }}"
harness_java_required:
  - -XX:-UsePerfData # or else the JVM writes to /tmp
  - -Djava.net.preferIPv4Stack=true # so that `localhost` resolves to one address
  - -Dfile.encoding=UTF-8
  - -Duser.timezone=UTC # results must not depend on the machine's time zone
  - -Duser.language=en # month names, weeks and letter case must not depend on the locale
  - -Duser.country=US
harness_java_tuned:
  - -Xverify:none # the jars are checked by SHA-256, and verifying them again slows each start
harness_java_bind_agent: -javaagent:{{ harness_stack_link }}/bind-agent.jar={{ harness_node_dir }}/conf/access.properties

# For JVMs that only coordinate and process no rows: they start faster and use less CPU.
harness_java_quick_start: "{{ '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC' if harness_cluster_is_tuned else '' }}"

harness_hive_bundle: "{{ 'hive3' if harness_cluster_has_hive3 else 'stack' }}"
harness_hive_class_path:
  - "{{ harness_node_dir }}/conf"
  - "{{ harness_node_dir }}/{{ harness_hive_bundle }}/lib/hive/*"
  - "{{ harness_stack_link }}/lib/tez/*" # Hive 3 loads Tez's classes even on MapReduce
  - "{{ harness_stack_link }}/lib/hadoop/*"
  - "{{ harness_node_dir }}/s3/lib/s3/*"
