"""Many users at once, through Locust.

Importing Locust patches sockets and threads for the whole process, so `command` never does:
it hands a plan to `swarm`, which runs in a process of its own.
"""
