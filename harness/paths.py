"""The folders of the harness's state, downloads and shipped files."""

import os
from pathlib import Path

import platformdirs

# Copies of a source's rows, in the home folder. A killed command leaves them behind.
SPOOL = ".spool"
KEPT_ROWS = ".rows.{}.parquet"  # named after the process that needs them


def home() -> Path:
    """Return the folder that holds a cluster's state."""
    return _folder("HARNESS_HOME", platformdirs.user_data_dir("harness"))


def cache() -> Path:
    """Return the folder of downloads, which all clusters share."""
    return _folder("HARNESS_CACHE", platformdirs.user_cache_dir("harness"))


def assets() -> Path:
    """Return the folder with `ansible/` and `workloads/`, in a wheel or in the checkout."""
    package = Path(__file__).resolve().parent
    return package / "_assets" if (package / "_assets").is_dir() else package.parent


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().resolve()
