"""What a page's short scripts hide and show, as far as can be told without running them."""

import re

_LONGEST_SCRIPT = 600
_HINT = re.compile(r"style|hid|show|fadeIn")
_JOINT = re.compile(r"""["']\+["']""")
_LOOKUP = re.compile(
    r"""document\.getElementById\(["']([\w:-]+)["']\)"""
    r"""|(?:\$|jQuery|document\.querySelector(?:All)?)\(["']([#.][\w-]+)["']\)"""
)
_VARIABLE = re.compile(r"(?:var|let|const)([\w$]+)=(<[#.][\w:-]+>);?")
_HIDING = re.compile(
    r"""<([#.][\w:-]+)>\.(?:style\.(?:display=["']none|visibility=["']hidden)["']"""
    r"|hidden=true|hide\(\));?"
)
_SHOWING = re.compile(
    r"""<([#.][\w:-]+)>\.(?:forEach\([\w()]{1,20}=>\{?\w+\.)?"""
    r"""(?:style\.(?:display=["'](?!none)|visibility=["']visible|opacity=["']?1)"""
    r"""|hidden=false|removeAttribute\(["']hidden|show\(|fadeIn\()"""
)
_WRITTEN_TAG = re.compile(
    r"""document\.write(?:ln)?\(["']<\w+[^<>]*?style=\\?["']?([^"'<>\\]+)[^<>]*>["']\);?"""
)


def outline(script: str) -> str:
    """A script that may hide or show something, unspaced and with `<#id>` for each element."""
    if len(script) > _LONGEST_SCRIPT:
        return ""
    script = _JOINT.sub("", "".join(script.split()))
    if not _HINT.search(script):
        return ""
    script = _LOOKUP.sub(lambda found: f"<{found[2] or '#' + found[1]}>", script)
    for name, element in _VARIABLE.findall(script):
        script = re.sub(rf"(?<![\w.$]){re.escape(name)}(?=\.)", element, _VARIABLE.sub(";", script))
    return script.strip(";")


def hidden_names(outline: str) -> list[str]:
    """The `#id` and `.class` names that it hides, if that is all it does."""
    return [] if _HIDING.sub("", outline).strip(";") else _HIDING.findall(outline)


def shown_names(outline: str) -> list[str]:
    return _SHOWING.findall(outline)


def written_style(outline: str) -> str:
    """The style of the element that it opens, if that is all it does."""
    found = _WRITTEN_TAG.fullmatch(outline)
    return found[1] if found else ""
