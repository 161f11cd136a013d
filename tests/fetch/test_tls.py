import socket
import ssl
import subprocess
import threading
from contextlib import suppress

import pytest
import trustme
from tlslite import X509, HandshakeSettings, TLSConnection, X509CertChain, parsePEMKey
from tlslite.constants import ExtensionType
from tlslite.errors import BaseTLSException
from tlslite.messages import ServerHello

from tests.fetch.answers import PAGE, TEXT, message, raw
from tests.sites import Reply


@pytest.fixture
def authority(tmp_path, monkeypatch):
    """One that is trusted."""
    authority = trustme.CA(key_type=trustme.KeyType.RSA)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return authority


def certificate(authority, name="127.0.0.1"):
    return authority.issue_cert(name, key_type=trustme.KeyType.RSA)


def server_tls(certificate, ciphers=None):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(tls)
    if ciphers:
        tls.maximum_version = ssl.TLSVersion.TLSv1_2
        tls.set_ciphers(ciphers)
    return tls


@pytest.fixture
def without_rfc_5746(authority, monkeypatch):
    """OpenSSL cannot be made to leave that extension out, so this server is tlslite's."""
    issued, write = certificate(authority), ServerHello.write
    chain = X509CertChain([X509().parse(issued.cert_chain_pems[0].bytes().decode())])
    key = parsePEMKey(issued.private_key_pem.bytes().decode(), private=True)
    settings = HandshakeSettings()
    settings.maxVersion, settings.keyExchangeNames = (3, 3), ["ecdhe_rsa"]

    def write_without(hello):
        unwanted = ExtensionType.renegotiation_info
        hello.extensions = [e for e in hello.extensions if e.extType != unwanted]
        return write(hello)

    def answer(connection):
        with connection, suppress(OSError, BaseTLSException):
            tls = TLSConnection(connection)
            tls.handshakeServer(certChain=chain, privateKey=key, settings=settings)
            tls.recv(65536)
            tls.sendall(message())
            tls.close()

    def accept():
        with suppress(OSError):
            while True:
                threading.Thread(target=answer, args=server.accept()[:1], daemon=True).start()

    monkeypatch.setattr(ServerHello, "write", write_without)
    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=accept, daemon=True).start()
        yield f"https://127.0.0.1:{server.getsockname()[1]}/"


@pytest.fixture(
    params=[
        "AES128-GCM-SHA256",
        "ECDHE-RSA-AES128-SHA",
        "AES256-SHA",
        "no RFC 5746",
        "no close_notify",
    ]
)
def old_server(request, serve, authority):
    if request.param == "no RFC 5746":
        return request.getfixturevalue("without_rfc_5746")
    if request.param == "no close_notify":  # our test server never sends one
        return serve({"/": raw(message())}, tls=server_tls(certificate(authority), "ECDHE")).url
    page = Reply(PAGE.decode())
    return serve({"/": page}, tls=server_tls(certificate(authority), request.param)).url


@pytest.mark.parametrize("unverified", [[], ["127.0.0.1"]])
def test_an_old_server_is_reached(client, old_server, unverified):
    result = client(TLS_UNVERIFIED_HOSTS=unverified).get(old_server)
    assert (result.detail, result.response.body) == ("", PAGE)


def test_chromium_reaches_it_too(chromium_shows, old_server):
    assert chromium_shows(old_server, TEXT)


def test_a_body_that_ends_without_close_notify_is_whole(client, serve, authority):
    answer = raw(message(b'ETag: "1"', body=b"text"))
    response = (
        client().get(serve({"/": answer}, tls=server_tls(certificate(authority))).url).response
    )
    assert (response.body, response.truncated, response.etag) == (b"text", False, '"1"')


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "SSL_CERT_DIR"])
def test_a_home_made_authority_can_be_trusted(client, serve, tmp_path, monkeypatch, variable):
    (tmp_path / "names").write_text("subjectAltName=IP:127.0.0.1")
    (tmp_path / "trusted").mkdir()
    for command in (
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=campus -keyout ca.key -out trusted/ca.pem",
        "req -newkey rsa:2048 -nodes -subj /CN=site -keyout site.key -out site.csr",
        "x509 -req -in site.csr -CA trusted/ca.pem -CAkey ca.key -set_serial 1 -extfile names"
        " -out site.pem",
        "rehash trusted",
    ):
        subprocess.run(["openssl", *command.split()], cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "site.pem", tmp_path / "site.key")
    site = serve({"/": "页"}, tls=tls)
    assert "has a private CA" in client().get(site.url).detail
    trusted = "trusted/ca.pem" if variable == "SSL_CERT_FILE" else "trusted"
    monkeypatch.setenv(variable, str(tmp_path / trusted))
    assert client().get(site.url).response.status == 200


def test_a_missing_intermediate_is_named_and_can_be_supplied(client, serve, authority, tmp_path):
    intermediate = authority.create_child_ca()
    issued = certificate(intermediate)
    del issued.cert_chain_pems[1:]
    issued.cert_chain_pems[0].write_to_path(tmp_path / "site.pem")
    issued.private_key_pem.write_to_path(tmp_path / "site.pem", append=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "site.pem")
    site = serve({"/": "页"}, tls=tls)
    assert "the server omits its intermediate certificate" in client().get(site.url).detail
    intermediate.cert_pem.write_to_path(tmp_path / "ca.pem")
    assert client().get(site.url).response.status == 200


def test_other_failures_are_explained(client, serve, authority):
    for_another = serve({}, tls=server_tls(certificate(authority, "example.cn")))
    odd_cipher = serve({}, tls=server_tls(certificate(authority), "CAMELLIA128-SHA"))
    plain = serve({}).url.replace("http:", "https:")
    one = client()
    assert "not valid for '127.0.0.1'" in one.get(for_another.url).detail
    assert "none of the ciphers that browsers use" in one.get(odd_cipher.url).detail
    assert "does not speak TLS on this port" in one.get(plain).detail
