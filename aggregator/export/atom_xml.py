"""What every Atom feed is made of."""

import re

from lxml import etree
from lxml.builder import ElementMaker

from aggregator.export.ownership import MARK
from aggregator.strings import one_line

NAMESPACE = "http://www.w3.org/2005/Atom"
atom = ElementMaker(namespace=NAMESPACE, nsmap={None: NAMESPACE})

_NOT_CHARACTERS = re.compile("[\ufffe\uffff]")


def document(root: etree._Element) -> str:
    body = etree.tostring(root, encoding="unicode", pretty_print=True)
    return f'<?xml version="1.0" encoding="utf-8"?>\n<!-- {MARK} -->\n{body}'


def xml_text(text: str) -> str:
    return one_line(_NOT_CHARACTERS.sub("", text))
