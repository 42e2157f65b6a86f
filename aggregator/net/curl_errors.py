"""libcurl's errors, as reasons that a user can read and a caller can act on."""

import errno
import os
import re

import pycurl

from aggregator.net.messages import ConnectionRefused, FetchError, NotListening, Unreachable

BROKE_OFF = "the connection broke off"

_NO_ISSUER = re.compile("unable to get local issuer|unable to verify the first")
_E_PROXY, _E_TOO_LARGE = 97, 100  # libcurl's codes, which pycurl has no names for


class MissingIssuer(Unreachable):
    """The server's certificates don't lead to an authority that we know."""


class UnusableLength(NotListening):
    """The Content-Length is no number, or there are two that differ."""


class UnknownCoding(FetchError):
    def __init__(self) -> None:
        super().__init__("the answer's Transfer-Encoding is not one that we can read")


def explain(error: pycurl.error, curl: pycurl.Curl, *, has_proxy: bool) -> FetchError:
    code, message = error.args
    detail = message.rpartition(": ")[2]
    if (tunnel := curl.getinfo(pycurl.HTTP_CONNECTCODE)) >= 300:
        return Unreachable(f"HTTP {tunnel} from the proxy")
    match code:
        case pycurl.E_PEER_FAILED_VERIFICATION:
            kind = MissingIssuer if _NO_ISSUER.search(message) else Unreachable
            return kind(f"bad certificate: {re.sub(r' [(][0-9]+[)]$', '', detail)}")
        case pycurl.E_SSL_CACERT_BADFILE:
            return Unreachable("can't read the trusted certificates: check SSL_CERT_FILE")
        case pycurl.E_SSL_CONNECT_ERROR if "rsa routines" in message:
            return Unreachable("bad certificate: a signature is not valid")
        case pycurl.E_SSL_CONNECT_ERROR:
            return NotListening(f"TLS handshake failed: {detail.rpartition('::')[2]}")
        case pycurl.E_COULDNT_CONNECT:
            number = curl.getinfo(pycurl.OS_ERRNO)
            cause = os.strerror(number).lower() if number else "no route"
            whom = " to the proxy" if has_proxy else ""
            is_refused = number == errno.ECONNREFUSED and not has_proxy
            failure = ConnectionRefused if is_refused else NotListening
            return failure(f"can't connect{whom}: {cause}")
        case pycurl.E_COULDNT_RESOLVE_PROXY:
            return NotListening("can't connect to the proxy: its name is unknown")
        case _ if code == _E_PROXY:
            return Unreachable(f"the proxy failed: {message}")
        case _ if code == _E_TOO_LARGE or "too large response headers" in message.lower():
            return FetchError("the answer's headers are too large or too many")
        case pycurl.E_FTP_WEIRD_SERVER_REPLY if "content-length" in message.lower():
            return UnusableLength("the answer's Content-Length is not valid")
        case pycurl.E_BAD_CONTENT_ENCODING:
            return UnknownCoding()
        case pycurl.E_UNSUPPORTED_PROTOCOL if "HTTP/0.9" in message:
            return NotListening("the answer is not valid HTTP: it starts with no status line")
        case pycurl.E_FTP_WEIRD_SERVER_REPLY | pycurl.E_UNSUPPORTED_PROTOCOL:
            return NotListening(f"the answer is not valid HTTP: {message}")
        case pycurl.E_GOT_NOTHING | pycurl.E_RECV_ERROR | pycurl.E_SEND_ERROR:
            return Unreachable(BROKE_OFF)
    return Unreachable(f"the request failed: {message}")
