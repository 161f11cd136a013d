"""Why a request failed, in words for someone who runs a crawl."""

import errno
import os
import socket
import ssl

import aiohttp
import python_socks

from seospider.core.fetching import Failure

NO_SUCH_HOST = "no such host"
CONNECT_SECONDS = 10  # a server that is up accepts a connection long before this
# OpenSSL's X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY and ..._UNABLE_TO_VERIFY_LEAF_SIGNATURE.
_NO_ISSUER = (20, 21)
_UNKNOWN_ISSUER = (
    "its issuer is unknown: the server omits its intermediate certificate, or has a private CA; "
    "add that certificate to SSL_CERT_FILE"
)
_HANDSHAKE_PROBLEMS = {  # by a part of OpenSSL's name for the error
    "WRONG_VERSION_NUMBER": "the server does not speak TLS on this port",
    "RECORD_LAYER_FAILURE": "the server does not speak TLS on this port",
    "PROTOCOL": "the server has no TLS version from 1.2 on",
    "HANDSHAKE_FAILURE": "the server accepts none of the ciphers that browsers use",
}


class FetchError(Exception):
    def __init__(self, failure: Failure, detail: str) -> None:
        super().__init__(detail)
        self.failure = failure


class MalformedAnswerError(aiohttp.ClientError):
    """The head of a response is beyond mending."""


# All that `explain` can put into words.
NETWORK_ERRORS = (aiohttp.ClientError, python_socks.ProxyError, OSError, UnicodeError)


def explain(error: BaseException, seconds: float) -> str:
    """`seconds` is the time that the request was given."""
    match error:
        case aiohttp.ClientProxyConnectionError() | python_socks.ProxyConnectionError():
            return f"the proxy cannot be reached: {_os_problem(error)}"
        case aiohttp.ClientHttpProxyError():
            return f"the proxy refused the connection with HTTP {error.status}"
        case python_socks.ProxyError():
            return f"the SOCKS proxy made no connection: {error}"
        case aiohttp.ClientConnectorDNSError() | socket.gaierror() | UnicodeError():
            return NO_SUCH_HOST
        case aiohttp.ConnectionTimeoutError() | python_socks.ProxyTimeoutError():
            return f"no connection in {CONNECT_SECONDS} seconds"
        case TimeoutError():
            return f"no whole answer in {seconds:g} seconds"
        case aiohttp.ClientError(__cause__=OSError() as cause):
            return explain(cause, seconds)
        case ssl.SSLError():
            return _tls_problem(error)
        case OSError():
            return _os_problem(error)
        case aiohttp.ServerDisconnectedError():
            return "the server closed the connection without an answer"
        case MalformedAnswerError():
            return f"broken answer: {error}"
    return "broken answer: it is not valid HTTP"


def _tls_problem(error: ssl.SSLError) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        problem = _UNKNOWN_ISSUER if error.verify_code in _NO_ISSUER else error.verify_message
        return f"bad TLS certificate ({problem}); TLS_UNVERIFIED_HOSTS makes an exception"
    name = error.reason or "no reason given"
    known = (problem for part, problem in _HANDSHAKE_PROBLEMS.items() if part in name)
    return f"TLS failed: {next(known, name.lower().replace('_', ' '))}"


def _os_problem(error: OSError) -> str:
    if error.errno and error.errno in errno.errorcode:
        return os.strerror(error.errno).lower()
    return str(error) or "the server closed the connection during the TLS handshake"
