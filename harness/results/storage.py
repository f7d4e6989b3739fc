"""Reading and writing `result.json`."""

import json
import re
from pathlib import Path

from pydantic import BaseModel, ValidationError

from harness.documents import read_bytes
from harness.errors import InputError, explain
from harness.results import plan
from harness.results.advice import unmeasured
from harness.results.model import FORMAT, Result

FILE_NAME = "result.json"
MAX_BYTES = 100 * 10**6  # about 400,000 timed runs


def write(result: BaseModel, folder: Path, name: str = FILE_NAME) -> None:
    """Replace the file atomically, so that a killed process leaves the previous version."""
    folder.mkdir(parents=True, exist_ok=True)  # late, so that a refused run leaves no folder
    aside = folder / f".{name}.part"
    aside.write_text(result.model_dump_json(indent=1) + "\n", encoding="utf-8")
    aside.replace(folder / name)


def read(path: Path) -> Result:
    """Read a result file, or the one in a run's folder."""
    if plan.file_at(path):
        raise InputError(
            f"{path} holds a plan, and no result. `harness apply` and `api.apply_plan` take it."
        )
    if forecast := unmeasured(path):
        raise InputError(f"{path} has no measured result. {forecast.why_no_result}")
    file = path / FILE_NAME if path.is_dir() else path
    remedy = f"Name a {FILE_NAME} that `harness bench` wrote, or its folder."
    try:
        document = json.loads(read_bytes(file, MAX_BYTES))
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. {remedy}") from None
    except MemoryError:
        raise InputError(f"{file} is too large for the free memory. {remedy}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is cut short or is not JSON ({error}). {remedy}") from None
    version = document.get("format") if isinstance(document, dict) else None
    if not isinstance(version, int):
        raise InputError(f"{file} is not a result: it has no format number. {remedy}")
    if version > FORMAT:
        raise InputError(
            f"{file} has format {version}, and this release reads up to {FORMAT}. Upgrade harness."
        )
    try:
        return _migrate(Result.model_validate(document))
    except ValidationError as error:
        raise InputError(f"{file} is not a whole result:\n{explain(error)}\n{remedy}") from None


def _migrate(result: Result) -> Result:
    """Fill in what earlier releases did not store."""
    for layout in result.layouts:
        if "computed_columns" not in layout.model_fields_set:
            layout.computed_columns = re.findall(r"AS `([^`]+)`", layout.ddl)
    return result
