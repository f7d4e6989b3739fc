"""Reading the YAML files that users write, with limits on their size and depth."""

from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from harness.errors import InputError, explain

Model = TypeVar("Model", bound=BaseModel)

MAX_YAML_BYTES = 4 * 10**6
MAX_DEPTH = 50
MAX_VALUES = 200_000  # after every alias is expanded
CHARACTERS_PER_VALUE = 100  # a long text counts as several values


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


def read_yaml(file: Path, model: type[Model]) -> Model:
    return validated(load_yaml(file), model, file)


def load_yaml(file: Path) -> Any:
    try:
        return yaml.load(_decoded(read_bytes(file, MAX_YAML_BYTES), file), _Loader)
    except _LineError as error:
        raise InputError(f"{file}, {error}") from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:  # as "\U99999999" raises
        raise InputError(f"{file} is not valid YAML: {error}") from None


def validated(document: object, model: type[Model], file: Path) -> Model:
    try:
        return model.model_validate(document)
    except ValidationError as error:
        raise InputError(f"{file} needs correcting:\n{explain(error)}") from None


def read_text(file: Path) -> str:
    return _decoded(file.read_bytes(), file)


def read_bytes(file: Path, limit: int) -> bytes:
    with file.open("rb") as stream:
        # A pipe or a device states no size.
        if file.stat().st_size <= limit and len(content := stream.read(limit + 1)) <= limit:
            return content
    raise InputError(
        f"{file} is too large: the limit is {limit // 10**6} MB. Check that it is the right file."
    )


def _decoded(content: bytes, file: Path) -> str:
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8 ({error.reason}). Save it as UTF-8.") from None


class _LineError(Exception):
    def __init__(self, mark: Any, problem: str) -> None:
        super().__init__(f"line {mark.line + 1}: {problem}")


class _Extent(NamedTuple):
    values: int
    depth: int


class _Loader(yaml.SafeLoader):
    """A loader that refuses what PyYAML would accept silently, crash on, or never finish."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._depth = self._values = 0
        self._extents: dict[yaml.Node, _Extent] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        mark, values_before = self.peek_event().start_mark, self._values
        is_alias = self.check_event(yaml.AliasEvent)
        _require_shallow(self._depth, mark)
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        assert node
        if not is_alias:
            characters = len(node.value) if isinstance(node, yaml.ScalarNode) else 0
            self._values += 1 + characters // CHARACTERS_PER_VALUE
            below = max((self._extents[each].depth for each in _children(node)), default=0)
            self._extents[node] = _Extent(self._values - values_before, below + 1)
        elif extent := self._extents.get(node):
            self._values += extent.values
            _require_shallow(self._depth + extent.depth, mark)
        else:
            raise _LineError(mark, "an alias is inside its own anchor. Write the value out.")
        if self._values > MAX_VALUES:
            problem = f"the file has over {MAX_VALUES:,} values once its aliases are expanded"
            raise _LineError(mark, f"{problem}. Make the file smaller.")
        return node

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        lines: dict[str, int] = {}
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in lines:
                problem = f"the key {key.value!r} is given twice, first on line {lines[key.value]}"
                raise _LineError(key.start_mark, f"{problem}. Remove one of the two.")
            lines[key.value] = key.start_mark.line + 1
        return node

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError, OverflowError):
            kind = node.tag.rpartition(":")[2].replace("timestamp", "date or time")
            raise _LineError(
                node.start_mark,
                f"{str(node.value)[:40]!r} is not a possible {kind}. "
                "Correct it, or put it in quotes if it is text.",
            ) from None


def _children(node: yaml.Node) -> list[yaml.Node]:
    if isinstance(node, yaml.MappingNode):
        return [each for pair in node.value for each in pair]
    return node.value if isinstance(node, yaml.SequenceNode) else []


def _require_shallow(depth: int, mark: Any) -> None:
    if depth > MAX_DEPTH:
        raise _LineError(mark, f"a value is over {MAX_DEPTH} levels deep. Check the brackets.")
