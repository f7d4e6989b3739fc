# The accounts and addresses that may use the services. stack/BindAgent.java enforces this in every JVM.

# The addresses from which other machines may use a remote host. By default, where SSH comes from.
harness_clients: "{{ [ansible_facts.machine.ssh_client] | select | list }}"

harness_node_is_on_controller: "{{ not harness_node_is_remote or ansible_facts.machine.ssh_client == '' }}"

# The owner, and the accounts under which the cluster runs on the owner's machine.
harness_controller_accounts: >-
  {{ ([lookup('pipe', 'id -u') | int] + ([10001] if harness_cluster_in_docker else [])
      + harness_cluster_nodes | map('extract', hostvars) | selectattr('harness_node_is_on_controller')
        | map(attribute='ansible_facts.machine.uid') | list) | unique }}

harness_controller_access:
  accounts: "{{ harness_controller_accounts | join(' ') }}"
  hosts: >-
    {{ harness_cluster_services | map(attribute='container' if harness_cluster_is_bridged else 'host') | unique | join(' ') }}
  # Behind Docker's published ports, everyone has the address of the gateway.
  clients: "{{ '*' if harness_cluster_is_bridged else '' }}"
  namenode_web_port: "{{ harness_master.node_ports.namenode_web }}"

harness_node_access: >-
  {{ harness_controller_access
     | combine({} if harness_cluster_is_bridged else {'address': harness_node_address},
               {} if harness_node_is_on_controller else {'accounts': ansible_facts.machine.uid},
               {'clients': harness_clients | join(' ')} if harness_node_is_remote else {}) }}
