"""From parsed JSON to a checked model, or to a plain message that names the key at fault."""

import json
from functools import lru_cache
from typing import Annotated, Any, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    model_validator,
)

from ..cards import parse_cards
from ..checks import whole_number
from ..errors import InputError, brief, suggest
from ..rules.options import MAX_SEATS, Rules
from .start import MAX_SCORE

_Model = TypeVar("_Model", bound=BaseModel)
_Item = TypeVar("_Item")


class Document(BaseModel):
    """A JSON object with fixed keys. A null is the same as leaving its key out."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)  # For a quick import.

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            raise InputError(f"expected an object, not {brief(value)}")
        for key in value.keys() - cls.model_fields.keys():
            raise InputError(f"{brief(key)} is no key: {suggest(key, cls.model_fields)}")
        return {key: entry for key, entry in value.items() if entry is not None}


def typed_cards(text: Any) -> tuple[int, ...]:
    if isinstance(text, str) and len(text) > 2_000:
        raise InputError("this is too long to be at most 52 cards")
    return parse_cards(text)


def _rules(options: Any) -> Rules:
    if not isinstance(options, dict):
        raise InputError(f"expected an object, not {brief(options)}")
    return _cached_rules(json.dumps(options))


@lru_cache(maxsize=64)
def _cached_rules(text: str) -> Rules:
    return Rules(**json.loads(text))


Whole = Annotated[int, BeforeValidator(lambda n: whole_number("it", n, -MAX_SCORE, MAX_SCORE))]
PerSeat = Annotated[tuple[_Item, ...], Field(max_length=MAX_SEATS)]
RuleOptions = Annotated[Rules, PlainValidator(_rules)]


def validated(model: type[_Model], value: Any) -> _Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        problem = error.errors()[0]
    keys, cause = list(problem["loc"]), problem.get("ctx", {}).get("error")
    if problem["type"] == "missing":
        cause = f"it needs the key {keys.pop()!r}"
    elif problem["type"] == "too_long":
        cause = f"expected a list of at most {problem['ctx']['max_length']:,}"
    elif cause is None:
        cause = f"{problem['msg'].replace('tuple', 'list')}, not {brief(problem['input'])}"
    if keys[:1] == ["hands"] and keys[1:]:
        keys[:2] = [f"hand {int(keys[1]) + 1}"]
    raise InputError(": ".join([*(key for key in keys if isinstance(key, str)), str(cause)]))
