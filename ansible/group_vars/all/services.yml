# Apache's default ports. PostgreSQL avoids 5432 and Trino 8080, which the user's own servers may hold.
# A service counts as started when its `main` port listens.
harness_service_ports:
  postgres: {main: 15432}
  # SeaweedFS puts each part's gRPC port 10,000 above its own.
  s3: {main: 8333, master: 9333, volume: 8380, filer: 8388, main_grpc: 18333, master_grpc: 19333, volume_grpc: 18380, filer_grpc: 18388}
  namenode: {main: 8020, web: 9870}
  resourcemanager: {main: 8032, web: 8088, scheduler: 8030, tracker: 8031, admin: 8033}
  historyserver: {main: 10020, web: 19888, admin: 10033}
  hiveserver2: {main: 10000, web: 10002}
  trino: {main: 18080, web: 18080, metastore: 9083} # HiveServer2 serves the metastore, but only if Trino is there
  datanode: {main: 9867, web: 9864, transfer: 9866}
  nodemanager: {main: 8041, web: 8042, localizer: 8040, shuffle: 13562}

# In start order. Services stop in reverse order, because a clean stop needs the earlier ones.
harness_master_service_names: >-
  {{ (['postgres'] if harness_metastore == 'postgres' else []) + (['s3'] if harness_store_is_own else [])
     + ['namenode', 'resourcemanager', 'historyserver', 'hiveserver2'] + (['trino'] if harness_trino else []) }}
harness_worker_service_names: [datanode, nodemanager]
harness_node_service_names: >-
  {{ (harness_master_service_names if 'master' in group_names else [])
     + (harness_worker_service_names if 'workers' in group_names else []) }}

# The services as a client outside the cluster sees them.
# The node role sets `node_ports` and `node_containers`.
harness_node_services: >-
  {% set services = [] -%}
  {% for name in harness_node_service_names -%}
  {% set _ = services.append({
       'name': name, 'node': inventory_hostname, 'host': harness_node_address, 'port': node_ports[name ~ '_main'],
       'web_port': node_ports[name ~ '_web'] | default(none), 'log': '%s/logs/%s.log' % (harness_node_dir, name),
       'container': node_containers[name] if harness_cluster_in_docker else none}) -%}
  {% endfor %}{{ services }}
harness_cluster_services: "{{ harness_cluster_nodes | map('extract', hostvars, 'harness_node_services') | flatten }}"
