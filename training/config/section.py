"""What all of a config's sections share: strict keys, and values read as they were meant."""

from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_serializer,
    model_validator,
)

from hearts_env.agents.imports import split_reference


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _lowered(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _reference(value: Any) -> Any:
    if isinstance(value, str) and split_reference(value) is None:
        raise ValueError(f"must be module:name or path/file.py:name, not {value!r}")
    return value


Whole = Annotated[int, BeforeValidator(_whole)]
Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=1e6)]
Reference = Annotated[str, BeforeValidator(_reference)]
Name = BeforeValidator(_lowered)
# Marks a key that the first release lacks, as in `Annotated[int, Added]`. Stored files leave it
# out while it has its default, so that they stay as they were.
Added = object()


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _empty_heading(cls, value: Any) -> Any:
        return {} if value is None else value  # Its keys may all be commented out.

    @model_serializer(mode="wrap")
    def _without_added_defaults(self, dump: Any) -> dict[str, Any]:
        values: dict[str, Any] = dump(self)
        for name, field in type(self).model_fields.items():
            if Added in field.metadata and getattr(self, name) == field.default:
                values.pop(name if name in values else field.alias or name, None)
        return values
