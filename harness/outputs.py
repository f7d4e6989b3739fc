"""Checks that output can be written before the work starts. The checks leave no files behind."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from harness.errors import InputError


def require_folder(folder: Path, files: Iterable[str] = ()) -> None:
    """Check that the folder exists or can be created, and can hold these files."""
    if cause := _why_not_folder(folder):
        raise InputError(f"Cannot write into {folder}: {cause}. Choose another --out.")
    for name in files:
        require_file(folder / name)


def require_file(file: Path, option: str = "--out") -> None:
    if cause := _why_not_file(file):
        raise InputError(f"Cannot write {file}: {cause}. Choose another {option}.")


def _why_not_file(file: Path) -> str | None:
    try:
        if file.is_dir():
            return "it is a folder"
        if file.exists():
            return None if os.access(file, os.W_OK) else "it is read-only"
    except OSError as error:
        return error.strerror
    return _why_not_folder(Path(os.path.realpath(file)) if file.is_symlink() else file)


def _why_not_folder(folder: Path) -> str | None:
    """Try a write, because permissions do not reveal a full disk or a name that is too long."""
    existing = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    missing = [name for name in folder.relative_to(existing).parts if name != ".."]
    try:
        if not existing.is_dir():
            return f"{existing} is not a folder"
        with tempfile.TemporaryDirectory(prefix=".harness-", dir=existing) as scratch:
            (trial := Path(scratch, *missing)).mkdir(parents=True, exist_ok=True)
            (trial / "trial").write_bytes(b"\n")
    except OSError as error:
        return error.strerror
    return None
