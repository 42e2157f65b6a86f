"""What all parts of a plan share."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, model_validator
from pydantic.alias_generators import to_camel

from aggregator.errors import suggest
from aggregator.seeker.selectors import Language, Selection

Scalar = str | int | float | bool


class UnknownKey(ValueError):
    def __init__(self, key: str, known: list[str]) -> None:
        super().__init__(f"unknown key {key!r}; {suggest(key, known)}")
        self.key = key


def lower_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _as_text(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value) if isinstance(value, int | float) else value


def _css(selector: str) -> str:
    Selection(selector, "css").check(in_json=False)
    return selector


Text = Annotated[str, BeforeValidator(_as_text, json_schema_input_type=Scalar | None)]
Flag = Annotated[
    bool,
    BeforeValidator(
        lambda value: lower_case(value) or False,
        json_schema_input_type=bool | Literal["true", "false"],
    ),
]
Css = Annotated[str, AfterValidator(_css)]


class Part(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, extra="forbid", frozen=True, use_attribute_docstrings=True
    )

    @model_validator(mode="before")
    @classmethod
    def _read_keys(cls, given: object) -> object:
        """Take `paramName`, `paramname` and `param_name` alike, and null as left out."""
        if not isinstance(given, dict):
            return given
        known = [field.alias or name for name, field in cls.model_fields.items()]
        by_plain_name = {key.lower(): key for key in known}
        read: dict[str, object] = {}
        for key, value in given.items():
            name = by_plain_name.get(re.sub(r"[\s_-]", "", key).lower())
            if name is None:
                raise UnknownKey(key, [key for key in known if key != "seacher"])
            if name in read:
                raise ValueError(f"{name!r} is given twice")
            read[name] = value
        return {name: value for name, value in read.items() if value is not None}


class Selecting(Part):
    css: str | None = None
    """A CSS selector."""
    xpath: str | None = None
    """An XPath."""
    jmespath: str | None = None
    """A JMESPath, for a JSON response."""

    @property
    def selection(self) -> Selection | None:
        given: dict[Language, str | None] = {
            "css": self.css,
            "xpath": self.xpath,
            "jmespath": self.jmespath,
        }
        found = [Selection(text, language) for language, text in given.items() if text is not None]
        if len(found) > 1:
            raise ValueError("give only one of css, xpath and jmespath")
        return found[0] if found else None

    @model_validator(mode="after")
    def _check_selection(self) -> Self:
        if self.selection:
            self.selection.check(in_json=None)
        return self
