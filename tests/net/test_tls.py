"""Old ciphers, and chains with a link missing."""

import asyncio
import ssl
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.x509.oid import AuthorityInformationAccessOID

from aggregator.net.messages import FetchError, Query
from aggregator.net.network import Network
from aggregator.urls import parse_url
from tests.support.web import Answer

PEM, DER = serialization.Encoding.PEM, serialization.Encoding.DER


class Holder:
    """A key and its certificate. A name with a dot is a site's, and any other an authority's."""

    def __init__(self, name, issuer=None, issuer_url=None, days=1):
        self.key = rsa.generate_private_key(65537, 2048)
        self.name = x509.Name.from_rfc4514_string(f"CN={name}")
        issuer, now = issuer or self, datetime.now(UTC)
        builder = x509.CertificateBuilder(
            issuer.name, self.name, self.key.public_key(), x509.random_serial_number(), now - timedelta(9), now + timedelta(days)
        ).add_extension(x509.BasicConstraints("." not in name, None), critical=True)  # fmt: skip
        if issuer_url:
            where = x509.UniformResourceIdentifier(issuer_url)
            access = x509.AccessDescription(AuthorityInformationAccessOID.CA_ISSUERS, where)
            builder = builder.add_extension(x509.AuthorityInformationAccess([access]), False)
        if "." in name:
            builder = builder.add_extension(
                x509.SubjectAlternativeName([x509.DNSName(name)]), False
            )
        self.certificate = builder.sign(issuer.key, hashes.SHA256())


@pytest.fixture
def root(tmp_path, monkeypatch):
    root = Holder("root")
    (tmp_path / "root.pem").write_bytes(root.certificate.public_bytes(PEM))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "root.pem"))
    return root


@pytest.fixture
def visit(web, tmp_path):
    def visit(holder, ciphers=None):
        """The body or the error of a.test, when it shows this one certificate."""
        key = holder.key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())  # fmt: skip
        (tmp_path / "site.pem").write_bytes(key + holder.certificate.public_bytes(PEM))
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(tmp_path / "site.pem")
        if ciphers:
            context.maximum_version = ssl.TLSVersion.TLSv1_2
            context.set_ciphers(ciphers)
        web.add("a.test", {"/": "hello"})
        return asyncio.run(fetch(f"https://a.test:{web.listen('127.0.0.1', 0, context)}/"))

    async def fetch(url):
        async with Network(["127.0.0.1/32"], [web.dns_server]).fetcher(lambda _: False) as fetcher:
            try:
                return (await fetcher.fetch(Query(parse_url(url)))).text()
            except FetchError as error:
                return str(error)

    return visit


def publish(web, path, holder, host="ca.test"):
    web.add(host, {path: Answer(holder.certificate.public_bytes(DER))})
    return web.url(host, path)


def test_the_old_ciphers_that_chromium_accepts(root, visit):
    site = Holder("a.test", root)
    for cipher in ("AES128-SHA", "AES256-GCM-SHA384", "ECDHE-RSA-AES256-SHA"):
        assert visit(site, cipher) == "hello"


def test_a_failure_names_its_cause(root, visit):
    assert visit(Holder("a.test", root, days=-1)) == "bad certificate: certificate has expired"
    assert visit(Holder("a.test")) == "bad certificate: self-signed certificate"
    assert "matches target hostname 'a.test'" in visit(Holder("b.test", root))
    assert "handshake failure" in visit(Holder("a.test", root), "ECDHE-ECDSA-AES128-SHA")


def test_missing_intermediates_are_fetched_once(web, root, visit):
    upper = Holder("upper", root)
    lower = Holder("lower", upper, publish(web, "/upper", upper))
    url = publish(web, "/lower", lower)
    assert visit(Holder("a.test", lower, url)) == "hello"
    assert [hit.path for hit in web.hits] == ["/lower", "/upper", "/robots.txt", "/"]
    assert "matches target hostname" in visit(Holder("b.test", lower, url))


def test_what_is_fetched_is_never_a_root(web, root, visit):
    assert "bad certificate" in visit(Holder("a.test", Holder("root")))
    forger = Holder("forger", issuer_url=web.url("ca.test", "/forger"))
    assert "bad certificate" in visit(Holder("a.test", forger, publish(web, "/forger", forger)))
    assert len(web.asked(path="/forger")) == 3
    for issuer in (Holder("honest.test", root), Holder("expired", root, days=-1)):
        assert "bad certificate" in visit(Holder("a.test", issuer, publish(web, "/i", issuer)))
    assert not web.asked("a.test")


def test_an_issuer_url_is_under_the_address_check(web, root, visit):
    web.listen("127.0.0.2", web.port)
    web.addresses["inside.test"] = "127.0.0.2"
    issuer = Holder("issuer", root)
    site = Holder("a.test", issuer, publish(web, "/i", issuer, "inside.test"))
    assert visit(site) == "bad certificate: unable to get local issuer certificate"
    assert not web.hits
