"""The file given to `--cluster` (format 1)."""

import ssl
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from harness.connect.diagnosis import PASSWORD_VARIABLE
from harness.connect.jdbc import Url
from harness.documents import Strict, read_yaml
from harness.errors import InputError

TRINO_PASSWORD_VARIABLE = "HARNESS_TRINO_PASSWORD"
User = Annotated[str, Field(pattern=r"^\w[\w.@-]*$")]
Catalog = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_-]*$")]
WebUrl = Annotated[str, Field(pattern=r"^https?://[^\s/@?#;,]+(/[\w./-]*)?$")]


class ServerAddress(Strict):
    host: Annotated[str, Field(pattern=r"^[\w.:-]+$")]
    port: Annotated[int, Field(ge=1, le=65535)] = 10000
    tls: bool = False


class StoreAddress(Strict):
    endpoint: Annotated[str, Field(pattern=r"^https?://[\w.-]+(:\d+)?$")]
    region: Annotated[str, Field(pattern=r"^[\w-]+$")] = "us-east-1"


class _WithLogin(Strict):
    password_variable: ClassVar[str] = PASSWORD_VARIABLE

    @model_validator(mode="before")
    @classmethod
    def _no_password(cls, given: object) -> object:
        if isinstance(given, dict) and "password" in given:
            raise ValueError(f"take the password out of the file, and set {cls.password_variable}")
        return given


class TrinoServer(_WithLogin):
    password_variable = TRINO_PASSWORD_VARIABLE
    url: Annotated[str, Field(pattern=r"^https?://[\w.-]+(:[1-5]?[0-9]{1,4})?/?$")]
    user: Annotated[str, Field(pattern=r"^[A-Za-z0-9_.@-]+$")] | None = None  # by default, Hive's
    hive_catalog: Catalog = "hive"
    iceberg_catalog: Catalog | None = None


class ClusterFile(_WithLogin):
    format: Literal[1]
    jdbc: str | None = None
    hiveserver2: ServerAddress | None = None
    webhdfs: list[WebUrl] = []
    user: User | None = None
    queue: Annotated[str, Field(pattern=r"^[\w.-]+$")] | None = None
    database: Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")] = "harness"
    hdfs_folder: Annotated[str, Field(pattern=r"^(/\w[\w.@-]*)+$")] | None = None
    ca_file: Path | None = None
    hold_containers: bool = False
    s3: StoreAddress | None = None
    trino: TrinoServer | None = None

    @field_validator("webhdfs", mode="before")
    @classmethod
    def _one_or_several(cls, given: object) -> object:
        return [x.strip() for x in given.split(",")] if isinstance(given, str) else given or []

    @field_validator("jdbc")
    @classmethod
    def _is_a_url(cls, text: str | None) -> str | None:
        if text:
            Url.parse(text)
        return text

    @model_validator(mode="after")
    def _names_one_server(self) -> Self:
        if bool(self.jdbc) == bool(self.hiveserver2):
            raise ValueError("name the server by either `jdbc` or `hiveserver2`")
        return self

    @classmethod
    def read(cls, path: Path) -> Self:
        file = read_yaml(path, cls)
        if not file.ca_file:
            return file
        ca_file = (path.parent / file.ca_file.expanduser()).resolve()
        try:
            ssl.create_default_context(cafile=ca_file)
        except OSError as error:
            raise InputError(
                f"{path}: the ca_file {ca_file} cannot be used ({error.strerror}). "
                "Name a file of certificates in PEM format."
            ) from None
        return file.model_copy(update={"ca_file": ca_file})

    @property
    def engine(self) -> str | None:
        """The older key `hiveserver2` means Tez, whatever the server's default engine."""
        return "tez" if self.hiveserver2 else None

    @property
    def url(self) -> Url:
        """The server's address, also from the older key, which no other module reads."""
        if server := self.hiveserver2:
            return Url([(server.host, server.port)], None, {"ssl": str(server.tls)}, {})
        return Url.parse(self.jdbc or "")
