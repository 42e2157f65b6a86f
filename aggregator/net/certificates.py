"""The authorities that we trust, and the intermediate certificates that servers forget to send."""

import os
import re
import ssl
import tempfile
import warnings
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import certifi
from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID

from aggregator import limits
from aggregator.errors import StorageError
from aggregator.net.messages import Busy, FetchError
from aggregator.urls import Url, parse_url

_PEM = re.compile(rb"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")
_MALFORMED = (ValueError, TypeError, UnsupportedAlgorithm, x509.InvalidVersion)


class Authorities:
    """Those of certifi, of the system, and of SSL_CERT_FILE and SSL_CERT_DIR."""

    def __init__(self) -> None:
        self._bundle: Path | None = None

    def bundle(self) -> Path:
        """All of them in one file, which is the only form that libcurl reads just once."""
        if not (self._bundle and self._bundle.exists()):  # a long crawl outlives temporary files
            try:
                with tempfile.NamedTemporaryFile(suffix=".pem", delete=False) as file:
                    file.write(b"\n".join(self._pems))
            except OSError as error:
                raise StorageError(f"can't write a temporary file: {error.strerror}") from None
            self._bundle = Path(file.name)
        return self._bundle

    def close(self) -> None:
        if self._bundle:
            self._bundle.unlink(missing_ok=True)

    async def complete(
        self, sent: list[bytes], fetch: Callable[[Url], Awaitable[bytes]]
    ) -> bytes | None:
        """The missing issuers of the chain that a server `sent`, with their root, as PEM.

        None unless each is signed by the next and the last by an authority of ours, so that
        nothing fetched is ever trusted for its own sake.
        """
        known = [certificate for pem in sent for certificate in _parse(pem)]
        if not known:
            return None
        last = known.pop(0)
        while issuer := _issuer(last, known):
            known.remove(last := issuer)
        chain = []
        for _ in range(limits.FETCHED_ISSUERS):
            if not (url := _issuer_url(last)):
                break
            try:
                issuer = _issuer(last, _parse(await fetch(url)))
            except Busy:
                raise
            except FetchError:
                break
            if not issuer:
                break
            chain.append(last := issuer)
            if root := _issuer(last, self._roots):
                return b"".join(link.public_bytes(Encoding.PEM) for link in [*chain, root])
        return None

    @cached_property
    def _pems(self) -> list[bytes]:
        return list(dict.fromkeys(pem for text in _stores() for pem in _PEM.findall(text)))

    @cached_property
    def _roots(self) -> list[x509.Certificate]:
        return [certificate for pem in self._pems for certificate in _parse(pem)]


def _stores() -> Iterator[bytes]:
    paths = ssl.get_default_verify_paths()
    files = [Path(name) for name in (certifi.where(), paths.cafile) if name]
    if paths.capath:
        files += Path(paths.capath).glob("????????.[0-9]")  # as OpenSSL names them
    for file in files:
        with suppress(OSError):
            yield file.read_bytes()
    if os.name == "nt":  # its store is no file
        for der in ssl.create_default_context().get_ca_certs(binary_form=True):
            yield ssl.DER_cert_to_PEM_cert(der).encode()


def _parse(data: bytes) -> list[x509.Certificate]:
    """The certificates in any of the forms that authorities publish."""
    readers: list[Callable[[bytes], list[x509.Certificate]]] = [
        x509.load_pem_x509_certificates,
        lambda der: [x509.load_der_x509_certificate(der)],
        pkcs7.load_der_pkcs7_certificates,
    ]
    for read in readers:
        # Some old roots break rules that came after them.
        with suppress(*_MALFORMED), warnings.catch_warnings(action="ignore"):
            return read(data)
    return []


def _issuer(
    certificate: x509.Certificate, candidates: list[x509.Certificate]
) -> x509.Certificate | None:
    for candidate in candidates:
        with suppress(InvalidSignature, *_MALFORMED):
            certificate.verify_directly_issued_by(candidate)
            return candidate
    return None


def _issuer_url(certificate: x509.Certificate) -> Url | None:
    with suppress(x509.ExtensionNotFound, x509.DuplicateExtension, *_MALFORMED):
        for entry in certificate.extensions.get_extension_for_class(
            x509.AuthorityInformationAccess
        ).value:
            is_issuer = entry.access_method == AuthorityInformationAccessOID.CA_ISSUERS
            if is_issuer and (url := parse_url(str(entry.access_location.value))):
                return url
    return None
