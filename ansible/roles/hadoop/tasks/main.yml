- name: Render the configuration files
  ansible.builtin.set_fact:
    hadoop_conf: >-
      {% set files = {'access.properties': lookup('template', 'access.properties.j2', template_vars={'access': harness_node_access})} -%}
      {% for name in hadoop_settings | list | union(hadoop_overrides | list) | sort -%}
      {% set kinds = hadoop_settings.get(name, {}) | combine({} if harness_cluster_is_tuned else {'tuned': {}}) -%}
      {% set settings = kinds.values() | list | combine(hadoop_overrides.get(name, {})) -%}
      {% set _ = files.update({name ~ '.xml': lookup('template', 'site.xml.j2', template_vars={'settings': settings})}) -%}
      {% endfor -%}
      {% for name in ['log4j.properties', 'hive-log4j2.properties'] -%}
      {% set _ = files.update({name: lookup('file', name, rstrip=false)}) -%}
      {% endfor %}{{ files }}

- name: Write the configuration files
  write_files:
    folder: "{{ harness_node_folder }}/conf"
    files: "{{ hadoop_conf }}"
