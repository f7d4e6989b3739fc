import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """No test touches the user's own cluster. The downloads in HARNESS_CACHE are shared."""
    folder = Path(os.environ.get("HARNESS_TEST_HOME") or tmp_path_factory.mktemp("home"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HARNESS_HOME", str(folder))
        yield folder


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pytest_collection_modifyitems(items):
    """Quick tests first, one cluster at a time, and last those that upset the shared cluster."""
    order = ["providers", "cluster", "test_faults.py", "test_restart.py"]
    items.sort(key=lambda item: [name in item.path.parts[-2:] for name in reversed(order)])
