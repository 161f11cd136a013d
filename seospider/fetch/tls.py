"""TLS that reaches the servers that Chromium reaches, in the same way on every Python."""

import os
import ssl
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import certifi

# For TLS 1.2. Python leaves out RSA key exchange and SHA-1 MACs, which Chromium offers last. It
# includes DHE, which Chromium does not: an old server would choose that, with too small a key.
_CIPHERS = "ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:kRSA+AESGCM:kRSA+AES:!AESCCM:@SECLEVEL=2"
_OP_LEGACY_SERVER_CONNECT = 0x4  # allows servers without RFC 5746; `ssl` names it from 3.12 on
_FILE, _FOLDERS = "SSL_CERT_FILE", "SSL_CERT_DIR"

# A data folder's values for those variables. Like the variables, they hold for the whole process.
_remembered: dict[str, str] = {}


def authorities_in_environment() -> dict[str, str]:
    """Those that the owner has added, with absolute paths."""
    found = {}
    for name in (_FILE, _FOLDERS):
        typed = (Path(path) for path in _paths(name, os.environ.get(name, "")) if path)
        if paths := [str(path.absolute()) for path in typed if _is_added(path)]:
            found[name] = os.pathsep.join(paths)
    return found


def _is_added(path: Path) -> bool:
    """Many shells point the variables at the public roots, which every run trusts anyway.

    A path that leads nowhere adds nothing either, since OpenSSL ignores it.
    """
    if not os.access(path, os.R_OK):
        return False
    system = ssl.get_default_verify_paths()
    usual = (system.openssl_cafile, system.openssl_capath, certifi.where())
    return path.resolve() not in [Path(one).resolve() for one in usual]


def _paths(name: str, value: str) -> list[str]:
    return value.split(os.pathsep) if name == _FOLDERS else [value]


def check_authority(name: str, value: str) -> None:
    """Raises `OSError` if what the variable `name` held cannot be loaded."""
    _load(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), name, value)


def trust(authorities: Mapping[str, str]) -> None:
    """Trust these, in place of the last that were given, besides those of the environment."""
    if authorities != _remembered:
        _remembered.clear()
        _remembered.update(authorities)
        tls_context.cache_clear()


def _load(context: ssl.SSLContext, name: str, value: str) -> None:
    for path in _paths(name, value):
        if name == _FILE:
            context.load_verify_locations(cafile=path)
        else:
            os.scandir(path).close()  # OpenSSL would accept a missing folder in silence
            context.load_verify_locations(capath=path)


@cache
def tls_context(*, verify: bool) -> ssl.SSLContext:
    """Not `create_default_context`, which from Python 3.13 refuses most home-made CAs."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.options |= _OP_LEGACY_SERVER_CONNECT
    context.set_ciphers(_CIPHERS)
    if verify:
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # an intermediate may be trusted
        context.load_default_certs()  # the system's, or SSL_CERT_FILE and SSL_CERT_DIR
        context.load_verify_locations(certifi.where())
        for name, value in _remembered.items():
            _load(context, name, value)
    else:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context
