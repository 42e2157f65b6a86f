"""The data in a script: JSON, JSONP, and JavaScript's literals. Nothing is ever run."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""
_COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_REGEX = r"(?<=[=(,:])[ ]*+/(?![/*])(?:[^/\\\n]|\\.){1,200}+/"
_NOT_CODE = rf"{_STRING}|{_COMMENT}|{_REGEX}"
_IN_CODE = re.compile(
    rf"JSON\.parse\(\s*(?P<escaped>decodeURIComponent\(\s*)?(?P<json>{_STRING})"
    rf"|(?:\A(?:\s*//[^\n]*+)?|[=(,]|\|\||\breturn)\s*+(?P<literal>[\[{{])|{_NOT_CODE}",
    re.DOTALL,
)
_IN_LITERAL = re.compile(rf"(?P<opens>[\[{{])|(?P<closes>[\]}}])|{_NOT_CODE}", re.DOTALL)
_TEXT_OR_COMMENT = re.compile(rf"(?P<string>{_STRING})|{_COMMENT}|(?P<regex>{_REGEX})", re.DOTALL)
_GOES_ON = re.compile(r"\s*[+.]")
_ESCAPE = re.compile(
    r"\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|u\{((?:10|[\da-fA-F])?[\da-fA-F]{1,4})\}|(\r\n|.))",
    re.DOTALL,
)
_ESCAPED = dict(zip("bfnrtv0", "\b\f\n\r\t\v\0", strict=True)) | {"\n": "", "\r\n": ""}
_GUARD = re.compile(r"\s*(?:\)\]\}',?|while\s*\(1\);|for\s*\(;;\);)")
_CALLBACK = re.compile(
    r"\s*(?:/\*\*/\s*)?(?:typeof [\w$.]+ ===? ['\"]function['\"] && |[\w$.]+\s*&&\s*)?"
    r"[\w$.]+\s*\((?=\s*[\[{])"
)
_WRAPPER = re.compile(r"(?:\s*(?:<!--|(?://|/\*)?\s*<!\[CDATA\[(?:\s*\*/)?))*")
_NEXT_VALUE = re.compile(r"(?<=\})\s*+(?P<literal>\{)")
_OPERAND = re.compile(
    r"""(?<=[:\[,])\s*+(?:-?\d[\d.]*+|true|false|"#\d+")\s*+(?=[-+*/%?&|=<>\[])"""
)
_NUXT = re.compile(r"\s*window\.__NUXT__\s*=\s*\(function\s*\(([\w$,\s]*)\)\s*(?=\{)")
_JSON_START = re.compile(r"\s*[\[{]")


def looks_like_json(text: str) -> bool:
    return any(start.match(text) for start in (_JSON_START, _GUARD, _CALLBACK))


def load_json(text: str) -> Any:
    """JSON, also behind a guard such as `)]}'` or in a callback. Raises ValueError."""
    try:
        if guard := _GUARD.match(text):
            text = text[guard.end() :]
        elif call := _CALLBACK.match(text):
            return _literal(text[call.end() :].rstrip("; \t\r\n").removesuffix(")").strip())
        return _strict(text)
    except RecursionError as error:
        raise ValueError(error) from None


def data_in(script: str) -> Iterator[Any]:
    """The script as JSON, or else each object and array that it assigns or passes on."""
    with suppress(ValueError, RecursionError):
        yield _strict(script)
        return
    script, position = _WRAPPER.sub("", script, count=1), 0
    names = _nuxt_names(script)
    while found := _NEXT_VALUE.match(script, position) or _IN_CODE.search(script, position):
        position, value = found.end(), None
        with suppress(ValueError, RecursionError):
            if found["literal"]:
                position = _end_of_literal(script, found.start("literal"))
                value = _literal(script[found.start("literal") : position], names)
            elif found["json"]:
                text = _unquoted(found["json"])
                value = _strict(unquote(text) if found["escaped"] else text)
        if value:
            yield value


def _nuxt_names(script: str) -> dict[str, Any]:
    """Nuxt 2 writes each value that repeats as a parameter of the function that gives the state."""
    if not (function := _NUXT.match(script)):
        return {}
    arguments = script[_end_of_literal(script, function.end()) :].strip("(); \t\r\n")
    try:
        values = _literal(f"[{arguments}]")
    except (ValueError, RecursionError):
        return {}
    pairs = zip(re.findall(r"[\w$]+", function[1]), values, strict=False)
    # An object or an array is filled in by statements.
    return {name: value for name, value in pairs if not isinstance(value, dict | list)}


def _strict(text: str) -> Any:
    # Sites leave raw line breaks in the strings of their JSON-LD.
    return json.loads(text, parse_constant=lambda _: None, strict=False)


def _end_of_literal(script: str, start: int) -> int:
    depth = 0
    for token in _IN_LITERAL.finditer(script, start):
        if token["opens"]:
            depth += 1
        elif token["closes"] and not (depth := depth - 1):
            return token.end()
    return len(script)


def _literal(code: str, names: Mapping[str, Any] | None = None) -> Any:
    """An object or an array. What only running the script could tell is null."""
    with suppress(ValueError):
        return _strict(code)
    if _end_of_literal(code, 0) < len(code):
        raise ValueError("more follows the data")
    import chompjs

    # chompjs gives an expression as its source. Set aside, real strings can be told from those.
    known: dict[str, Any] = {"!0": True, "!1": False}

    def set_aside(token: re.Match[str]) -> str:
        if not (string := token["string"]):
            return "null" if token["regex"] else " "
        if _GOES_ON.match(code, token.end()):
            return "expression"
        name = f"#{len(known)}"
        known[name] = None if string[0] == "`" and "${" in string else _unquoted(string)
        return f'"{name}"'

    def restored(value: Any) -> Any:
        if isinstance(value, dict):
            return {known.get(key, key): restored(one) for key, one in value.items()}
        if isinstance(value, list):
            return list(map(restored, value))
        return meanings.get(value) if isinstance(value, str) else value

    # chompjs takes an expression whole only if it begins with a name.
    plain = _OPERAND.sub("expression", _TEXT_OR_COMMENT.sub(set_aside, code))
    meanings = {**(names or {}), **known}
    return restored(chompjs.parse_js_object(plain, loader=_strict))


def _unquoted(string: str) -> str:
    def character(escape: re.Match[str]) -> str:
        if digits := escape[1] or escape[2] or escape[3]:
            return chr(int(digits, 16))
        return _ESCAPED.get(escape[4], escape[4])

    text = _ESCAPE.sub(character, string[1:-1])
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
