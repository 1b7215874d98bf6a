"""What all of a config's sections share: strict keys, and values read as they were meant."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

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


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, values: Any) -> Any:
        """A heading's keys may all be commented out, and 1e6 is a whole number."""
        if not isinstance(values, dict):
            return {} if values is None else values
        counts = {name for name, field in cls.model_fields.items() if field.annotation is int}
        return {key: _whole(value) if key in counts else value for key, value in values.items()}
