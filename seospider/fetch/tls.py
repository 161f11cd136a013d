"""TLS that reaches the servers that Chromium reaches, in the same way on every Python."""

import ssl
from functools import cache

import certifi

# For TLS 1.2. Python leaves out RSA key exchange and SHA-1 MACs, which Chromium offers last. It
# includes DHE, which Chromium does not: an old server would choose that, with too small a key.
_CIPHERS = "ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:kRSA+AESGCM:kRSA+AES:!AESCCM:@SECLEVEL=2"
_OP_LEGACY_SERVER_CONNECT = 0x4  # allows servers without RFC 5746; `ssl` names it from 3.12 on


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
    else:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context
