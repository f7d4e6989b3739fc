# Generated on the host, so that the keys are never in an Ansible variable or log.
- name: Generate the store's keys
  ansible.builtin.shell:
    cmd: |
      set -euo pipefail
      umask 077
      for name in AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY; do
        echo "$name=$(od -An -N20 -tx1 /dev/urandom | tr -d ' \n')"
      done > s3.env.part
      mv s3.env.part s3.env
    executable: /bin/bash
    chdir: "{{ harness_node_folder }}"
    creates: s3.env

- name: Write the script that makes the store's certificate
  write_files:
    folder: "{{ harness_node_folder }}/conf"
    files:
      certificate.js: "{{ lookup('file', 'certificate.js', rstrip=false) }}"

- name: Define the S3 server
  ansible.builtin.import_role:
    name: service
  vars:
    service_name: s3
    service_launcher: "{{ lookup('template', 's3.sh.j2') }}"
