- name: Download Hadoop and Hive
  when: (stack_cache ~ '/' ~ stack_digest) is not directory
  block:
    - name: Download and assemble
      ansible.builtin.include_tasks: download.yml
  always:
    - name: Delete what a failed download has left
      ansible.builtin.file:
        path: "{{ stack_staging }}"
        state: absent
