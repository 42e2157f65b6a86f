"""Where a meta refresh or a one-line script sends the reader. Empty if nowhere."""

import re

_LONGEST_SECONDS = 10
_LONGEST_SCRIPT = 300
_REFRESH = re.compile(r"(\d{1,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_COMMENT = re.compile(r"/\*.*?\*/|(?:^|(?<=[\s;]))//[^\n]*|<!--|-->|javascript:", re.DOTALL)
# The whole script: nothing but the jump, which may wait for a timer or for the page to load.
_SCRIPT = re.compile(
    r"""(?:(?:window\.)?(?:setTimeout\(|onload=)(?:function\(\)\{|\(\)=>\{?|["']))?
    (?:(?:window|document|top|self|parent)\.)*location(?:(?:\.href)?=|\.(?:replace|assign)\()
    (["'])([^"']+)\1[\d,;)}"']*""",
    re.VERBOSE,
)


def by_refresh(content: str) -> str:
    found = _REFRESH.match(content)
    return found[2].strip() if found and int(found[1]) <= _LONGEST_SECONDS else ""


def by_script(script: str) -> str:
    if len(script) > _LONGEST_SCRIPT or "location" not in script:
        return ""
    found = _SCRIPT.fullmatch("".join(_COMMENT.sub("", script).split()))
    return found[2].replace("\\/", "/") if found else ""
