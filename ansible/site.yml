# Installs, configures and starts the cluster. A second run changes nothing.
# For Docker it starts nothing: it only writes the files for `docker compose up`.
# With `--tags stack` it only installs.
- name: Find the nodes
  ansible.builtin.import_playbook: nodes.yml

- name: Bring the cluster up
  hosts: master:workers
  roles:
    - {role: node, tags: stack}
    - {role: stack, tags: stack}
    - hadoop
    - {role: postgres, when: "'postgres' in harness_node_service_names"}
    - {role: s3, when: "'s3' in harness_node_service_names"}
    - {role: namenode, when: "'master' in group_names"}
    - {role: resourcemanager, when: "'master' in group_names"}
    - {role: historyserver, when: "'master' in group_names"}
    - {role: metastore, when: "'master' in group_names"}
    - {role: hiveserver2, when: "'master' in group_names"}
    - {role: trino, when: "'trino' in harness_node_service_names"}
    - {role: datanode, when: "'workers' in group_names"}
    - {role: nodemanager, when: "'workers' in group_names"}
    - {role: client, when: "'master' in group_names"}
    - {role: manifest, when: "'master' in group_names"}
    - {role: compose, when: "harness_cluster_in_docker and 'master' in group_names"}
    - {role: supervisor, when: not harness_cluster_in_docker}
