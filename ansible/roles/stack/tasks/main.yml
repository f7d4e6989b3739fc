- name: Fill the controller's cache
  when: "'master' in group_names"
  delegate_to: localhost
  block:
    - name: Check the downloads
      ansible.builtin.command:
        argv: [bash, "{{ stack_sources }}/bundle.sh", check, "{{ stack_cache }}/{{ item }}"]
      loop: "{{ stack_bundles.values() | list }}"
      register: stack_check
      changed_when: stack_check.stdout != ''

    - name: Download Hadoop and Hive
      ansible.builtin.import_tasks: if_missing.yml

    - name: Download PostgreSQL
      ansible.builtin.include_tasks: download_postgres.yml
      when: stack_bundles.postgres is defined and (stack_cache ~ '/' ~ stack_bundles.postgres) is not directory

    - name: Download SeaweedFS and the S3 client
      ansible.builtin.include_tasks: download_s3.yml
      when: stack_bundles.s3 is defined and (stack_cache ~ '/' ~ stack_bundles.s3) is not directory

    - name: Download Trino
      ansible.builtin.include_tasks: download_trino.yml
      when: stack_bundles.trino is defined and (stack_cache ~ '/' ~ stack_bundles.trino) is not directory

    - name: Download Hive 3
      ansible.builtin.include_tasks: download_hive3.yml
      when: stack_bundles.hive3 is defined and (stack_cache ~ '/' ~ stack_bundles.hive3) is not directory

- name: Copy the programs to a remote host
  ansible.builtin.include_tasks: ship.yml
  loop: "{{ stack_bundles.values() | list }}"
  when: harness_node_is_remote

- name: Copy the programs into Docker's build context
  ansible.builtin.command:
    argv: [bash, "{{ stack_sources }}/bundle.sh", copy, "{{ stack_cache }}/{{ item }}", "{{ harness_node_root }}/stack/{{ item }}"]
  loop: "{{ stack_bundles.values() | list }}"
  register: stack_copy
  changed_when: stack_copy.stdout != ''
  when: harness_cluster_in_docker and 'master' in group_names

- name: Link the programs into the node
  ansible.builtin.file:
    src: "{{ '../../stack' if harness_node_is_remote or harness_cluster_in_docker else stack_cache }}/{{ item.value }}"
    dest: "{{ harness_node_folder }}/{{ item.key }}"
    state: link
  loop: "{{ stack_bundles | dict2items }}"
