hadoop_tez:
  required:
    # Every host has the jars, so there is no tarball in HDFS.
    tez.ignore.lib.uris: true
    tez.use.cluster.hadoop-libs: true
    tez.cluster.additional.classpath.prefix: >-
      $HARNESS_NODE/stack/lib/tez/*:$HARNESS_NODE/stack/lib/hive/hive-exec-{{ harness_stack_versions.hive }}.jar
    tez.am.resource.memory.mb: "{{ harness_application_master_mb }}"
    tez.task.resource.memory.mb: "{{ harness_task_mb }}"
    # Without it, MapReduce's limit of 120 applies, which is too low for a join of eight tables.
    tez.counters.max: 1200
    # Tez's defaults, plus ExitOnOutOfMemoryError. A task whose heap is full would hang.
    # If the JVM exits, Tez retries the task in a new one.
    tez.task.launch.cluster-default.cmd-opts: >-
      -server -Djava.net.preferIPv4Stack=true -Dhadoop.metrics.log.level=WARN
      -XX:+ExitOnOutOfMemoryError
  tuned:
    # An idle container must accept any task immediately. Without all three, a query can hang forever.
    # The delay is also how often Tez looks at an idle container. With 0, that keeps a core busy.
    tez.am.container.reuse.non-local-fallback.enabled: true
    tez.am.container.reuse.locality.delay-allocation-millis: 10
    tez.am.yarn.scheduler.class: org.apache.tez.dag.app.rm.YarnTaskSchedulerService
    # One task per core. Reducers start after all mappers finish, so they reuse warm containers.
    tez.am.vertex.max-task-concurrency: "{{ harness_cluster_cores }}"
    tez.shuffle-vertex-manager.min-src-fraction: 1.0
    tez.shuffle-vertex-manager.max-src-fraction: 1.0
    # The default polling intervals, 100 ms to 1 s, delay every short query.
    tez.am.am-rm.heartbeat.interval-ms.max: 100
    tez.task.am.heartbeat.interval-ms.max: 20
    tez.task.get-task.sleep.interval-ms.max: 20
    tez.dag.status.pollinterval-ms: 20
    # Recovery data, history and INFO logs are written for every query, and nothing reads them.
    tez.dag.recovery.enabled: false
    tez.am.history.logging.enabled: false
    tez.am.log.level: WARN
    tez.task.log.level: WARN
    # There is no Tez UI to serve.
    tez.am.tez-ui.webservice.enable: false
    tez.am.launch.cmd-opts: "{{ harness_java_quick_start }}"
