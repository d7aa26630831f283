"""From an input's JSON Schema to a form's fields, and from what a visitor typed back to the input."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic_core import from_json

Schema = dict[str, Any]
Control = Literal["text", "line", "date", "integer", "number", "checkbox", "choice", "json"]
LONGEST_LINE = 200
_CONTROLS: dict[str, Control] = {"integer": "integer", "number": "number", "boolean": "checkbox"}


@dataclass(frozen=True)
class Field:
    key: str | None
    """None when the field is the whole input."""
    label: str
    control: Control
    required: bool = False
    description: str = ""
    default: Any = None
    choices: list[Any] = field(default_factory=list)

    @property
    def name(self) -> str:
        return "input" if self.key is None else f"input.{self.key}"

    @property
    def options(self) -> list[str]:
        return [_as_text(each) for each in self.choices]

    @property
    def initial(self) -> str:
        if self.default is None or (self.control == "checkbox" and not self.default):
            return ""
        if self.control == "json":
            return json.dumps(self.default, indent=2, ensure_ascii=False)
        return _as_text(self.default)

    def value_of(self, text: str) -> Any:
        """Raises ValueError with a message for the visitor."""
        if self.control == "checkbox":
            return bool(text)
        if self.control == "choice":
            return dict(zip(self.options, self.choices, strict=True)).get(text, text)
        if self.control in ("text", "line", "date"):
            return text.replace("\r\n", "\n")
        try:
            return from_json(text, allow_inf_nan=False) if self.control == "json" else _number(text)
        except ValueError:
            raise ValueError("This is not JSON." if self.control == "json" else "Give a number.") from None


def fields_of(schema: Schema | None) -> list[Field]:
    root = schema or {}
    whole = _resolved(root, root)
    if "properties" not in whole:
        return [_field(None, whole, root, required=False)]
    required = whole.get("required", ())
    return [_field(key, each, root, key in required) for key, each in whole["properties"].items()]


def input_from(fields: list[Field], typed: Mapping[str, str]) -> tuple[Any, dict[str, str]]:
    """The input, and by each field's name what is wrong with it. A field left empty gets its default."""
    values, faults = {}, {}
    for each in fields:
        text = typed.get(each.name, "")
        was_cleared = each.control in ("text", "line") and each.default
        if text or each.control == "checkbox" or was_cleared:
            try:
                values[each.key] = each.value_of(text)
            except ValueError as error:
                faults[each.name] = str(error)
    is_whole = len(fields) == 1 and fields[0].key is None
    return values.get(None) if is_whole else values, faults


def faults_in(fields: list[Field], refusal: str) -> dict[str, str]:
    """The parts of a step's refusal that are about a field. The rest may tell of its code."""
    faults: dict[str, str] = {}
    names = {each.key or "input": each.name for each in fields} | {"input": "input"}
    for part in refusal.split("; ") if not refusal.startswith("A validator raised") else ():
        place, _, message = part.partition(": ")
        key, _, within = place.partition(".")
        if key in names:
            message = message.removeprefix("Value error, ")
            faults.setdefault(names[key], f"{within}: {message}" if within else message)
    return faults


def _field(key: str | None, given: Schema, root: Schema, required: bool) -> Field:
    schema = _resolved(given, root)
    kinds = [each for each in schema.get("anyOf", ()) if each.get("type") != "null"]
    if is_optional := len(kinds) == 1:
        schema = {**_resolved(kinds[0], root), **schema}
    choices = schema.get("enum") or ([schema["const"]] if "const" in schema else [])
    if is_optional and schema.get("type") == "boolean":  # A checkbox has no way to say neither.
        choices = [True, False]
    label = given.get("title") or (key or "input").replace("_", " ").capitalize()
    control = "choice" if choices else _control(schema)
    return Field(key, label, control, required, given.get("description", ""), schema.get("default"), choices)


def _control(schema: Schema) -> Control:
    if schema.get("type") != "string":
        return _CONTROLS.get(str(schema.get("type")), "json")
    if schema.get("format") == "date":
        return "date"
    is_short = "format" in schema or "pattern" in schema or schema.get("maxLength", 1e9) <= LONGEST_LINE
    return "line" if is_short else "text"


def _resolved(schema: Schema, root: Schema) -> Schema:
    name = schema.get("$ref", "").rpartition("/")[2]
    return {**root.get("$defs", {}).get(name, {}), **schema}


def _number(text: str) -> Any:
    try:
        return int(text)
    except ValueError:
        return from_json(repr(float(text)), allow_inf_nan=False)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
