"""Python's CSV reader, for fields as long as the longest line that a source may have.

`csv.field_size_limit` applies to the whole process. A second instance of the C module behind
`csv` has a limit of its own.
"""

import _csv
from importlib.util import module_from_spec
from typing import Any

from harness.sources import limits

_spec: Any = _csv.__spec__
_instance = module_from_spec(_spec)
_spec.loader.exec_module(_instance)
_instance.field_size_limit(limits.LINE_CHARACTERS)
reader, Error = _instance.reader, _instance.Error
