# Puts Java and Hive's libraries into the cache: for changing the tables of an external cluster,
# and for `make bench`, which installs the rest of Python meanwhile.
- name: Download the stack
  hosts: master
  tasks:
    - name: Download Hadoop and Hive
      ansible.builtin.include_role:
        name: stack
        tasks_from: if_missing
