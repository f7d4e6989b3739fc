"""The record that a layout's files were checked, and that its view points at them."""

from typing import Literal

from pydantic import BaseModel, ValidationError


class Receipt(BaseModel):
    format: Literal[1] = 1
    rows: int
    build_seconds: float
    # An older receipt lacks these, so its table is built again.
    files: int | None = None
    bytes: int | None = None


def parse(content: bytes) -> Receipt | None:
    try:
        return Receipt.model_validate_json(content)
    except ValidationError:  # cut short by a kill
        return None
