- name: Download Hadoop and Hive
  ansible.builtin.import_tasks: download.yml
  when: (stack_cache ~ '/' ~ stack_digest) is not directory
