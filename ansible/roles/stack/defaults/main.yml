stack_sources: "{{ role_path }}/../../stack"
stack_record_checksums: false

# A bundle is a relocatable folder of programs. Its name is a hash of its source files, so a cached
# bundle is never stale. Any edit in stack/, even to a comment, causes a new download.
stack_digest: "{{ (query('file', *query('fileglob', stack_sources ~ '/*') | sort) | join | hash('sha256'))[:12] }}"
stack_postgres_lock: "{{ lookup('file', stack_sources ~ '/postgres/conda.lock.yml') }}"
stack_s3_bundle: "s3-{{ (query('file', *query('fileglob', stack_sources ~ '/s3/*') | sort) | join | hash('sha256'))[:12] }}"
stack_hive3_bundle: "hive3-{{ (query('file', *query('fileglob', stack_sources ~ '/hive3/*') | sort) | join | hash('sha256'))[:12] }}"
stack_trino_bundle: "trino-{{ (query('file', *query('fileglob', stack_sources ~ '/trino/*') | sort) | join | hash('sha256'))[:12] }}"
stack_bundles: >-
  {{ {'stack': stack_digest} | combine(
       {'postgres': 'postgres-' ~ (stack_postgres_lock | hash('sha256'))[:12]} if 'postgres' in harness_node_service_names else {},
       {'s3': stack_s3_bundle} if harness_s3 else {},
       {'trino': stack_trino_bundle} if 'trino' in harness_node_service_names else {},
       {'hive3': stack_hive3_bundle} if harness_cluster_has_hive3 else {}) }}
stack_cache: "{{ harness_cache }}/stack"

# One folder per cluster, so two clusters can download at once and each deletes only its own leftovers.
stack_staging: "{{ harness_cache }}/downloading-{{ (harness_home | hash('sha256'))[:12] }}"
