hadoop_metastores:
  derby:
    javax.jdo.option.ConnectionURL: "jdbc:derby:{{ harness_node_dir }}/data/metastore"
    # Derby compiles a statement of many rows recursively, and thousands of new partitions overflow its stack.
    hive.metastore.direct.sql.batch.size: 100
  postgres:
    javax.jdo.option.ConnectionURL: "jdbc:postgresql://{{ harness_master.node_addresses.postgres }}:{{ harness_master.node_ports.postgres_main }}/metastore"
    javax.jdo.option.ConnectionDriverName: org.postgresql.Driver
    javax.jdo.option.ConnectionUserName: "{{ harness_cluster_user }}"
    javax.jdo.option.ConnectionPassword: ${env.METASTORE_PASSWORD}

hadoop_metastore_service:
  hive.metastore.uris: thrift://{{ harness_master.node_addresses.hiveserver2 }}:{{ harness_master.node_ports.trino_metastore }}
  hive.metastore.port: "{{ harness_master.node_ports.trino_metastore }}"
  hive.metastore.thrift.bind.host: "{{ harness_master.node_addresses.hiveserver2 }}"

hadoop_hive:
  metastore: "{{ hadoop_metastores[harness_metastore] | combine(hadoop_metastore_service if harness_trino else {}) }}"
  required:
    # Hive 3 needs an older protobuf than Tez 0.10 has.
    hive.execution.engine: "{{ 'mr' if harness_cluster_has_hive3 else 'tez' }}"
    hive.server2.thrift.bind.host: "{{ harness_master.node_addresses.hiveserver2 }}"
    hive.server2.thrift.port: "{{ harness_master.node_ports.hiveserver2_main }}"
    hive.server2.webui.host: "{{ harness_master.node_addresses.hiveserver2 }}"
    hive.server2.webui.port: "{{ harness_master.node_ports.hiveserver2_web }}"
    hive.exec.local.scratchdir: "{{ harness_node_dir }}/tmp/hive"
    hive.downloaded.resources.dir: "{{ harness_node_dir }}/tmp/hive-resources/${hive.session.id}"
    hive.server2.logging.operation.log.location: "{{ harness_node_dir }}/tmp/hive-operations"
    hive.querylog.location: "{{ harness_node_dir }}/tmp/hive-queries"
    hive.tez.container.size: "{{ harness_task_mb }}"
    # The cluster has no users to impersonate, no `hadoop` script to run, and no event listeners.
    hive.server2.enable.doAs: false
    hive.exec.submit.local.task.via.child: false
    hive.notification.event.poll.interval: 0s
    hive.metastore.event.db.notification.api.auth: false
    hive.scheduled.queries.executor.enabled: false
    # Report a failed start, rather than try again for half an hour.
    hive.server2.max.start.attempts: 1
    # A cached result gives a false timing. The harness turns it off too; this covers other clients.
    hive.query.results.cache.enabled: false
  tuned:
    # One user's slow compilation would block all other users.
    hive.driver.parallel.compilation: true
    # By default Hive polls a MapReduce job once a second, which delays each job of a query.
    hive.exec.counters.pull.interval: 200
