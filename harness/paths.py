"""Where the harness keeps things, and where its own files are."""

import os
from pathlib import Path

import platformdirs

# Copies of a source's rows, in the home. A command that is killed leaves them behind.
SPOOL = ".spool"
KEPT_ROWS = ".rows.{}.parquet"  # named after the process that needs them


def home() -> Path:
    """A cluster's state."""
    return _folder("HARNESS_HOME", platformdirs.user_data_dir("harness"))


def cache() -> Path:
    """Downloads, which clusters share."""
    return _folder("HARNESS_CACHE", platformdirs.user_cache_dir("harness"))


def assets() -> Path:
    """The folder with `ansible/` and `workloads/`: inside an installed wheel, or the checkout."""
    package = Path(__file__).resolve().parent
    return package / "_assets" if (package / "_assets").is_dir() else package.parent


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().resolve()
