# A separate task: with `delegate_to: localhost`, `harness_node_is_remote` would always be false.
- name: Render the client tools' files
  ansible.builtin.set_fact:
    client_files: >-
      {{ dict(client_settings | zip(client_settings | map('extract', hadoop_conf)))
         | combine({'run': lookup('template', 'run.sh.j2'),
                    'access.properties': lookup('template', 'access.properties.j2', template_vars={'access': harness_controller_access}),
                    'pig.properties': lookup('file', 'pig.properties', rstrip=false),
                    'log4j.properties': lookup('file', 'log4j.properties', rstrip=false)}) }}

- name: Write the client tools' files
  write_files:
    folder: "{{ client_dir }}"
    files: "{{ client_files }}"
  delegate_to: localhost
