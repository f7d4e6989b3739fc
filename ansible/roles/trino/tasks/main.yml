- name: Define Trino
  ansible.builtin.import_role:
    name: service
  vars:
    service_name: trino
    service_launcher: "{{ lookup('template', 'trino.sh.j2') }}"
