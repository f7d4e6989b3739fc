"""Files in S3, with the endpoint and keys that the user names."""

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO

from harness.errors import InputError, UnavailableError

VARIABLES = ("HARNESS_S3_ACCESS_KEY", "HARNESS_S3_SECRET_KEY")
NO_METADATA = "AWS_EC2_METADATA_DISABLED"
_ENVIRONMENT_LOCK = threading.Lock()


def keys_from_environment() -> list[str]:
    return list(filter(None, map(os.environ.get, VARIABLES)))


@contextmanager
def _without_metadata_service() -> Iterator[None]:
    """Keep the AWS SDK off the network while it creates a client, when it reads this variable."""
    with _ENVIRONMENT_LOCK:
        before, os.environ[NO_METADATA] = os.environ.get(NO_METADATA), "true"
        try:
            yield
        finally:
            if before is None:
                del os.environ[NO_METADATA]
            else:
                os.environ[NO_METADATA] = before


class S3:
    """A path is /BUCKET/KEY."""

    def __init__(self, endpoint: str, region: str, keys: list[str]) -> None:
        if len(keys) != len(VARIABLES):  # the library would search for others, also on the network
            raise InputError(f"The store {endpoint} needs its keys. Set {' and '.join(VARIABLES)}.")
        self._endpoint, self._keys = endpoint, keys
        with _without_metadata_service():
            from pyarrow import fs

            self._selector = fs.FileSelector
            self._files = fs.S3FileSystem(
                access_key=keys[0],
                secret_key=keys[1],
                endpoint_override=endpoint,
                region=region,
                connect_timeout=8,
                retry_strategy=fs.AwsStandardS3RetryStrategy(max_attempts=2),
            )

    def sizes_by_folder(self, folder: str) -> Iterator[dict[str, int]]:
        """Yield the sizes of the files directly in the folder."""
        with self._explained(f"list {folder}"):
            entries = self._files.get_file_info(self._selector(folder.strip("/")))
        yield {f"/{each.path}": each.size for each in entries if each.is_file}

    def files_below(self, folder: str) -> dict[str, tuple[int, int]]:
        """Return each file's size and modification time in milliseconds, by relative path."""
        top = folder.strip("/")
        with self._explained(f"list {folder}"):
            entries = self._files.get_file_info(self._selector(top, True, True))
        files = (each for each in entries if each.is_file)
        return {x.path[len(top) + 1 :]: (x.size, x.mtime_ns // 10**6) for x in files}

    def exists(self, path: str) -> bool:
        with self._explained(f"look at {path}"):
            return self._files.get_file_info(path.lstrip("/")).is_file

    def chunks(self, path: str) -> Iterator[bytes]:
        with self._explained(f"read {path}"), self._files.open_input_file(path.lstrip("/")) as file:
            yield from iter(lambda: file.read(8 * 2**20), b"")

    def write(self, path: str, content: Iterable[bytes]) -> None:
        with (
            self._explained(f"write {path}"),
            self._files.open_output_stream(path.lstrip("/"), compression=None) as file,
        ):
            for piece in content:
                file.write(piece)

    def delete(self, path: str) -> None:
        if self.exists(path):
            with self._explained(f"delete {path}"):
                self._files.delete_file(path.lstrip("/"))

    def open(self, path: str, size: int) -> IO[bytes]:
        with self._explained(f"read {path}"):
            return self._files.open_input_file(path.lstrip("/"))

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = str(error).replace(self._keys[0], "…").replace(self._keys[1], "…")[:400]
            raise UnavailableError(
                f"Could not {action} at {self._endpoint}: {cause}\nCheck the store's endpoint "
                f"and region, and {' and '.join(VARIABLES)}."
            ) from None
