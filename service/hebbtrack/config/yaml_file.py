"""Reading files without YAML's surprises."""

from pathlib import Path

import yaml

from hebbtrack_workers.errors import SettingError

MERGE_KEY = "<<"
NULLS = frozenset({"", "~", "null", "Null", "NULL"})
# Deeper than any setting. It stops an alias that refers to itself.
MAX_DEPTH = 8
QUOTING_HINT = "put quotes around a value that starts with a symbol or holds ': ' or ' #'"


def read_yaml(path: Path) -> dict[str, object]:
    try:
        settings = parse_yaml(path.read_bytes(), path)
    except OSError as error:
        raise SettingError(f"cannot read the config file {path}: {error.strerror}") from None
    if not isinstance(settings, dict):
        raise SettingError(f"{path} must hold 'key: value' settings, such as 'cameras:' followed by a list")
    return settings


def parse_yaml(data: bytes, path: Path) -> object:
    """Every value comes back as the text that was typed, for the settings to convert.

    YAML's own types would turn the password `0123` into 83 and the camera id `no` into False.
    """
    try:
        root = yaml.compose(data, Loader=yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        # The parser's own message quotes the line, which may hold a password.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise SettingError(
            f"{path}, line {line}: not valid YAML; indent evenly with spaces, and {QUOTING_HINT}"
        ) from None
    except yaml.YAMLError:
        raise SettingError(f"{path} is not UTF-8 text") from None
    if root is None or _is_null(root):
        return {}
    try:
        return _value(root, depth=0)
    except ValueError as error:
        raise SettingError(f"{path}, {error}") from None


def _value(node: yaml.Node, depth: int) -> object:
    if depth > MAX_DEPTH:
        raise _fault(node, "nested too deeply")
    if isinstance(node, yaml.MappingNode):
        return _mapping(node, depth)
    if isinstance(node, yaml.SequenceNode):
        return [_value(item, depth + 1) for item in node.value]
    return node.value


def _mapping(node: yaml.MappingNode, depth: int) -> dict[str, object]:
    """A key with no value is left out, and so takes its default."""
    values: dict[str, object] = {}
    seen: set[str] = set()
    for key_node, value_node in node.value:
        key = key_node.value
        if not isinstance(key, str):
            raise _fault(key_node, f"a key must be a word; {QUOTING_HINT}")
        if key in seen:
            raise _fault(key_node, "this key is given twice")
        seen.add(key)
        value = _value(value_node, depth + 1)
        if key == MERGE_KEY and isinstance(value, dict):
            values = value | values
        elif value_node.tag.startswith("!"):
            raise _fault(key_node, f"YAML tags are not supported; {QUOTING_HINT}")
        elif not _is_null(value_node):
            values[key] = value
        elif node.flow_style and not value:
            raise _fault(key_node, "a key in braces has no value; put a space after ':', and quote any comma")
        elif key in ("password", "secret", "token", "read_only_token"):
            # Most likely a secret that starts with '#' or '&', which YAML took for a comment or an anchor.
            raise _fault(key_node, f"{key} has no value; {QUOTING_HINT}")
    return values


def _is_null(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value in NULLS


def _fault(node: yaml.Node, complaint: str) -> ValueError:
    return ValueError(f"line {node.start_mark.line + 1}: {complaint}")
