# Starts a cluster whose files site.yml has written, without writing them again.
- name: Find the nodes
  ansible.builtin.import_playbook: nodes.yml

- name: Start the cluster
  hosts: master:workers
  roles:
    - node
    - stack
    - supervisor
