"""The JSON Schema of the stream. `python -m hebbtrack.schemas.published` prints it."""

import json
from functools import cache

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from hebbtrack.schemas.events import Event
from hebbtrack.schemas.stream import Frame, Heartbeat, Hello
from hebbtrack_workers.results import EventType

SCHEMA_PATH = "/stream.schema.json"


class _NoFieldTitles(GenerateJsonSchema):
    """They only repeat the names, and a code generator makes a type of each."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


@cache
def stream_schema() -> str:
    messages = TypeAdapter[object](Event | Frame | Hello | Heartbeat)
    generated = messages.json_schema(mode="serialization", schema_generator=_NoFieldTitles)
    kinds = generated["$defs"]
    for kind in kinds.values():
        for name, field in kind.get("properties", {}).items():
            if "const" in field:
                kind["required"].insert(0, name)
            if field.pop("default", ...) is None:  # such a field is left out, and is never null
                field |= field.pop("anyOf")[0]
    kinds["Event"] |= {
        "if": {"properties": {"type": {"const": EventType.REDACTED}}},
        "else": {"required": ["time", "camera"]},
    }
    schema = {
        "$schema": GenerateJsonSchema.schema_dialect,
        "title": "Message",
        "description": "One message of hebbtrack's WebSocket /v1/stream. A later version may add fields and types.",
        "oneOf": generated["anyOf"],
        "$defs": kinds,
    }
    return json.dumps(schema, indent=2)


if __name__ == "__main__":
    print(stream_schema())
