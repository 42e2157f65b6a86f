"""An element of a page, as programs and harvests see it."""

from dataclasses import dataclass
from html import escape
from typing import Any

from lxml import etree
from lxml.html import HtmlElement, defs

_XML_NAMESPACE = "http://www.w3.org/XML/1998/namespace"
_CODE = ("script", "style")


@dataclass(frozen=True, slots=True)
class Element:
    node: Any
    """The lxml element, from parsel's tree."""

    @property
    def tag(self) -> str:
        return self._as_written(self.node.tag)

    @property
    def attrs(self) -> dict[str, str]:
        return {self._as_written(name): value for name, value in self.node.attrib.items()}

    @property
    def text(self) -> str:
        """Trimmed, and without the scripts and styles inside it."""
        return "".join(self.text_nodes).strip()

    @property
    def text_nodes(self) -> list[str]:
        # Not by XPath, whose sorting of many text nodes is quadratic.
        parts = []
        for event, node in etree.iterwalk(self.node, ("start", "end", "comment", "pi")):
            if event != "start":
                parts.append(node.tail if node is not self.node else "")
            elif node is self.node or not (self.is_html and node.tag in _CODE):
                parts.append(node.text)
        return list(filter(None, parts))

    @property
    def html(self) -> str:
        """The inner markup."""
        text = self.node.text or ""
        if not (self.is_html and self.node.tag in _CODE):
            text = escape(text, quote=False)
        return text + "".join(self._serialized(child, with_tail=True) for child in self.node)

    @property
    def outer_html(self) -> str:
        return self._serialized(self.node, with_tail=False)

    @property
    def children(self) -> list["Element"]:
        return [Element(child) for child in self.node.iterchildren(etree.Element)]

    @property
    def self_closing(self) -> bool:
        """A void element in HTML, or an empty one in XML."""
        if self.is_html:
            return self.node.tag in defs.empty_tags
        return self.node.text is None and not len(self.node)

    @property
    def is_html(self) -> bool:
        return isinstance(self.node, HtmlElement)

    def as_dict(self) -> dict[str, Any]:
        return {"tag": self.tag, "attrs": self.attrs, "text": self.text, "html": self.html}

    def __repr__(self) -> str:
        return f"<Element {self.tag}>"

    def _serialized(self, node: Any, *, with_tail: bool) -> str:
        if self.is_html:
            return etree.tostring(node, method="html", encoding="unicode", with_tail=with_tail)
        return etree.tostring(node, encoding="unicode", with_tail=with_tail)

    def _as_written(self, name: str) -> str:
        """`dc:creator`, where lxml has `{http://…}creator`."""
        if not name.startswith("{") or self.is_html:
            return name
        namespace, _, local = name[1:].partition("}")
        prefixes = {"xml": _XML_NAMESPACE, **self.node.nsmap}
        prefix = next((p for p, uri in prefixes.items() if p and uri == namespace), None)
        return f"{prefix}:{local}" if prefix else local
