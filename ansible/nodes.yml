# Checks the inventory and adds the local workers. site.yml and stop.yml import it first.
- name: Find the nodes
  hosts: localhost
  tags: always
  tasks:
    - name: Check the inventory
      ansible.builtin.fail:
        msg: >-
          The inventory needs one host in the group `master` and at least one in `workers`,
          all of them reached over SSH. docs/reference/providers.md has an example.
      when: >-
        groups.master | default([]) | length != 1 or groups.workers | default([]) | length == 0
        or (harness_cluster_nodes != ['local']
            and harness_cluster_nodes | map('extract', hostvars) | rejectattr('harness_node_is_remote') | length > 0)

    - name: Add the extra local workers
      ansible.builtin.add_host:
        name: worker{{ item }}
        groups: workers
        ansible_connection: local
        ansible_python_interpreter: "{{ ansible_playbook_python }}"
      loop: "{{ range(2, harness_cluster_most_local_workers + 1) | list if not harness_master.harness_node_is_remote else [] }}"
      when: >-
        item <= harness_workers | int
        or (former_workers_too | default(false) and (harness_node_root ~ '/nodes/worker' ~ item) is directory)
      changed_when: false
