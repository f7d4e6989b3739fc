# Resolves the POMs in stack/ and records each file's SHA-256 there.
- name: Lock the stack
  hosts: master
  vars:
    stack_record_checksums: true
  tasks:
    - name: Download and record
      ansible.builtin.include_role:
        name: stack
        tasks_from: download

    - name: Download and record the S3 client
      ansible.builtin.include_role:
        name: stack
        tasks_from: download_s3
        apply: {tags: s3}
      tags: s3

    - name: Download and record Hive 3
      ansible.builtin.include_role:
        name: stack
        tasks_from: download_hive3
        apply: {tags: hive3}
      tags: hive3

    - name: Download and record Trino
      ansible.builtin.include_role:
        name: stack
        tasks_from: download_trino
        apply: {tags: trino}
      tags: trino
