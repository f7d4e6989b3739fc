"""The file to give to `locust -f`. The manual shows this path, so it stays here."""

from harness.run.stress.user import HiveUser

__all__ = ["HiveUser"]
