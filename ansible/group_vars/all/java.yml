stack_link: "{{ node_dir }}/stack"
stack_versions: {hadoop: 3.3.6, hive: 4.0.1, tez: 0.10.4, pig: 0.18.0, java: "8"}

hadoop_class_path: ["{{ node_dir }}/conf", "{{ stack_link }}/lib/hadoop/*"]

# For every JVM of the cluster, YARN's containers included.
java_options: "{{ java_required + (java_tuned if cluster_is_tuned else []) }}"
java_required:
  - -XX:-UsePerfData # it would write to /tmp
  - -Djava.net.preferIPv4Stack=true # `localhost` is one address
  - -Dfile.encoding=UTF-8
  - -Duser.timezone=UTC # times do not move with the machine's zone
  - -Duser.language=en # nor do month names, weeks and letter case with its locale
  - -Duser.country=US
java_tuned:
  - -Xverify:none # the jars are checked by SHA-256, and verifying them again slows each start
java_bind_agent: "{{ [] if cluster_in_docker else ['-javaagent:%s/bind-agent.jar=%s' % (stack_link, node_address)] }}"

# For JVMs that coordinate and handle no rows: they start sooner and leave the cores to the tasks.
java_quick_start: "{{ '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC' if cluster_is_tuned else '' }}"
