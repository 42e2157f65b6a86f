"""Reading the static site's files."""

import re
import zlib
from base64 import b64decode


def text_of(path):
    """With the data of a script unpacked, so that a test sees what a browser does."""
    text = path.read_text("utf-8", "replace")
    packed = re.search(r'currentScript\.data = "(.*)";', text)
    return zlib.decompress(b64decode(packed[1])).decode() if packed else text


def texts_in(folder):
    return {path: text_of(path) for path in folder.rglob("*") if path.is_file()}
