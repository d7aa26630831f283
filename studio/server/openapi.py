"""The OpenAPI description, from the operations' types. Run this to print it; add `target` for a target's."""

import ast
import inspect
import itertools
import json
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from studio import __version__
from studio.operations.catalog import OPERATIONS
from studio.operations.on_target.catalog import TARGET_OPERATIONS
from studio.operations.registry import Operation
from studio.operations.state import Message

Schema = dict[str, Any]


@dataclass(frozen=True)
class ErrorDetail:
    code: str
    message: str


@dataclass(frozen=True)
class Error:
    error: ErrorDetail


class _Generator(GenerateJsonSchema):
    def field_is_required(self, field: Any, total: bool) -> bool:
        """A result always holds its defaults."""
        return self.mode == "serialization" or super().field_is_required(field, total)

    def model_schema(self, schema: Any) -> Schema:
        """pydantic can read fields' docstrings too, but only on import, which would slow every start."""
        made = super().model_schema(schema)
        for base in reversed(schema["cls"].__mro__):
            if base.__module__.startswith("studio.") and hasattr(sys.modules[base.__module__], base.__name__):
                for name, text in _field_docs(base).items():
                    made["properties"][name]["description"] = text
        return made

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def describe(operations: Mapping[str, Operation] = OPERATIONS) -> Schema:
    inputs: list[Any] = [
        ("error", "serialization", TypeAdapter(Error)),
        ("ws", "serialization", TypeAdapter(Message)),
    ]
    for name, operation in operations.items():
        inputs += [
            (name, "validation", TypeAdapter(operation.request)),
            (name, "serialization", operation.adapter),
        ]
    schemas, shared = TypeAdapter.json_schemas(
        inputs, ref_template="#/components/schemas/{model}", schema_generator=_Generator
    )
    components = {**shared["$defs"], "Message": schemas["ws", "serialization"]}
    paths: dict[str, Schema] = {}
    for name, operation in operations.items():
        paths.setdefault(operation.path, {})[operation.method.lower()] = {
            "operationId": name,
            "summary": inspect.getdoc(operation.handler),
            **_request(operation, components[schemas[name, "validation"]["$ref"].rpartition("/")[2]]),
            "responses": {
                "200": {"description": "The result", **_json(schemas[name, "serialization"])},
                "default": {"description": "A refusal", **_json(schemas["error", "serialization"])},
            },
        }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Agent Studio", "version": __version__},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": components,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _request(operation: Operation, schema: Schema) -> Schema:
    in_path = re.findall(r"{(\w+)}", operation.path)
    has_body = operation.method in ("POST", "PUT")
    required = schema.get("required", [])
    parameters = [
        {
            "name": name,
            "in": "path" if name in in_path else "query",
            "required": name in required,
            "schema": field,
        }
        for name, field in schema["properties"].items()
        if name in in_path or not has_body
    ]
    fields = {name: field for name, field in schema["properties"].items() if name not in in_path}
    if not (has_body and fields):
        return {"parameters": parameters}
    body = {**schema, "properties": fields, "required": [name for name in required if name in fields]}
    return {"parameters": parameters, "requestBody": {"required": True, **_json(body)}}


def _field_docs(model: type) -> dict[str, str]:
    [definition] = ast.parse(inspect.getsource(model)).body
    assert isinstance(definition, ast.ClassDef)
    return {
        ast.unparse(field.target): inspect.cleandoc(ast.literal_eval(after.value))
        for field, after in itertools.pairwise(definition.body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }


def _json(schema: Schema) -> Schema:
    return {"content": {"application/json": {"schema": schema}}}


if __name__ == "__main__":
    print(json.dumps(describe(TARGET_OPERATIONS if sys.argv[1:] == ["target"] else OPERATIONS), indent=1))
