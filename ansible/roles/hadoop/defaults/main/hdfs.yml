hadoop_core:
  store: "{{ harness_store_settings if harness_s3 else {} }}"
  required:
    # A nameservice, not an address: Hive stores table locations, which must stay valid if a port changes.
    fs.defaultFS: hdfs://harness
    hadoop.tmp.dir: "{{ harness_node_dir }}/tmp"
    # A group lookup would fail, because the cluster's user has no account on the host.
    hadoop.user.group.static.mapping.overrides: "{{ harness_cluster_user }}=supergroup;dr.who=;"
    # The clients set HADOOP_USER_NAME, and Hive's code in them then accesses HDFS as a proxy user.
    hadoop.proxyuser.harness.hosts: "*"
    hadoop.proxyuser.harness.users: "{{ harness_cluster_user }}"

hadoop_hdfs:
  required:
    dfs.nameservices: harness
    dfs.ha.namenodes.harness: master
    dfs.namenode.rpc-address.harness.master: "{{ harness_master.node_addresses.namenode }}:{{ harness_master.node_ports.namenode_main }}"
    dfs.namenode.http-address.harness.master: "{{ harness_master.node_addresses.namenode }}:{{ harness_master.node_ports.namenode_web }}"
    dfs.client.failover.proxy.provider.harness: org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider
    dfs.namenode.name.dir: "file://{{ harness_node_dir }}/data/namenode"
    dfs.datanode.data.dir: "file://{{ harness_node_dir }}/data/datanode"
    # WebHDFS redirects clients to this name, so in Docker it is the host's name, not the container's.
    dfs.datanode.hostname: "{{ harness_node_address }}"
    dfs.datanode.address: "{{ node_addresses.datanode }}:{{ node_ports.datanode_transfer }}"
    dfs.datanode.ipc.address: "{{ node_addresses.datanode }}:{{ node_ports.datanode_main }}"
    dfs.datanode.http.address: "{{ node_addresses.datanode }}:{{ node_ports.datanode_web }}"
    # Inventory addresses need no reverse DNS.
    dfs.namenode.datanode.registration.ip-hostname-check: false
    dfs.replication: "{{ harness_cluster_replication }}"
    # By default a new worker gets two blocks every 3 s, so many small files take hours.
    dfs.namenode.replication.work.multiplier.per.iteration: 500
    dfs.namenode.replication.max-streams: 200
    dfs.namenode.replication.max-streams-hard-limit: 200
    # After a restart, a copy to a worker that has not yet reported its own copy fails. By default,
    # the block then gets no other copy for five to ten minutes. A shorter time would repeat
    # healthy copies of large blocks.
    dfs.namenode.reconstruction.pending.timeout-sec: 60
    # Only the owner is admitted, so permissions protect nothing and only cause errors for new users.
    dfs.permissions.enabled: false
    # CSRF protection: a web page in the user's browser can reach loopback, and must not write.
    dfs.webhdfs.rest-csrf.enabled: true
  tuned:
    # Leave safe mode as soon as the blocks are reported. The default waits 30 s more.
    dfs.namenode.safemode.extension: 0
    # Closing a file would wait 400 ms for its first retry, which is most of a small upload.
    dfs.client.block.write.locateFollowingBlock.initial.delay.ms: 5
    dfs.client.block.write.locateFollowingBlock.retries: 12
