"""Runs queries from many users at once, through Locust.

Importing Locust patches sockets and threads for the whole process. So `command` does not import
Locust, but hands a plan to `swarm`, which runs in a process of its own.
"""
