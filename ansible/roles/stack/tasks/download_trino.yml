- name: Clear an interrupted download
  ansible.builtin.file:
    path: "{{ stack_staging }}"
    state: absent

- name: Download Java 24 (120 MB)
  conda_packages:
    packages: "{{ lookup('file', stack_sources ~ '/trino/conda.lock.yml') | from_yaml }}"
    dest: "{{ stack_staging }}/bundle/java"
    scratch: "{{ stack_staging }}/conda"

- name: Download Trino (860 MB)
  maven_jars:
    project: "{{ stack_sources }}/trino"
    jdk: "{{ stack_cache }}/{{ stack_digest }}/jdk"
    dest: "{{ stack_staging }}/bundle/lib"
    scratch: "{{ stack_staging }}"
    record: "{{ stack_record_checksums }}"

- name: Put Trino into the cache
  ansible.builtin.command:
    argv: [bash, "{{ stack_sources }}/trino/assemble.sh", "{{ stack_staging }}", "{{ stack_cache }}/{{ stack_trino_bundle }}"]
  changed_when: true
