"""Answers as sloppy servers write them, byte for byte."""

import gzip
import zlib

import brotli
import zstandard

from tests.sites import Reply

TEXT = "图书馆暑假照常开放"
PAGE = f"<html><title>通知</title><p>{TEXT}</p>{'<br>' * 20}</html>\n".encode()
OK = b"HTTP/1.1 200 OK"
HTML = b"Content-Type: text/html; charset=utf-8"
CHUNKED = b"Transfer-Encoding: chunked"


def raw(answer):
    """A reply that is these bytes, after which the server closes the connection."""
    return Reply(lambda connection: connection.sendall(answer))


def length(body, wrong_by=0):
    return b"Content-Length: %d" % (len(body) + wrong_by)


def message(*headers, body=PAGE, status=OK, end=b"\r\n"):
    return end.join([status, *headers, HTML, b"", body])


def with_headers(*headers, body=PAGE, **options):
    return message(*headers, length(body), body=body, **options)


def chunk(body, size=b"%x", end=b"\r\n"):
    return size % len(body) + end + body + end


def chunked(body, *headers):
    return message(CHUNKED, *headers, body=body)


def encoded(label, body):
    return with_headers(b"Content-Encoding: " + label, body=body)


LAST = chunk(b"")
BARE_CHUNKS = b"".join(chunk(part, end=b"\n") for part in (PAGE[:9], PAGE[9:], b""))
GZIPPED = gzip.compress(PAGE)

OPENED = {
    "space before the colon": with_headers(b"X-Frame-Options : SAMEORIGIN"),
    "space before the colon of the framing": message(
        b"Transfer-Encoding : chunked", body=chunk(PAGE) + LAST
    ),
    "space in a name": with_headers(b"Last Modified: x"),
    "no colon": with_headers(b"Powered by a CMS"),
    "no colon before the framing": message(b"oops", CHUNKED, body=chunk(PAGE) + LAST),
    "no name": with_headers(b": x"),
    "Chinese name": with_headers("服务器: 一号".encode()),
    "GBK value": with_headers(b"Content-Disposition: inline; filename=" + "通知".encode("gbk")),
    "control character in a value": with_headers(b"X-Id: a\x01\x7fb"),
    "carriage return in a value": with_headers(b"X-Id: a\rb"),
    "folded header": with_headers(b"X-Policy: a;", b"\tb;", b" c"),
    "folded framing": message(b"Transfer-Encoding:", b" chunked", body=chunk(PAGE) + LAST),
    "space before the first header": with_headers(b" X-Id: 1"),
    "150 headers": with_headers(*(b"X-%d: y" % n for n in range(150))),
    "5000 headers": with_headers(*(b"X-%d: y" % n for n in range(5000))),
    "header of 100 KB": with_headers(b"X-Long: " + b"y" * 100_000),
    "two types": with_headers(HTML),
    "bare line feeds": with_headers(end=b"\n"),
    "status line twice": with_headers(OK),
    "no reason": with_headers(status=b"HTTP/1.1 200"),
    "no space before the reason": with_headers(status=b"HTTP/1.1 200OK"),
    "no status": with_headers(status=b"HTTP/1.1"),
    "spaces in the status line": with_headers(status=b"HTTP/1.1  200  OK"),
    "lower case status line": with_headers(status=b"http/1.1 200 ok"),
    "no minor version": with_headers(status=b"HTTP/1 200 OK"),
    "version 2.0": with_headers(status=b"HTTP/2.0 200 OK"),
    "version 1.0": message(status=b"HTTP/1.0 200 OK"),
    "blank line first": b"\r\n" + with_headers(),
    "byte order mark first": b"\xef\xbb\xbf" + with_headers(),
    "100 first": b"HTTP/1.1 100 Continue\r\n\r\n" + with_headers(b"no colon"),
    "103 first": b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" + with_headers(),
    "offer to upgrade": with_headers(b"Upgrade: h2,h2c", b"Connection: Upgrade"),
    "two equal lengths": with_headers(length(PAGE)),
    "two equal lengths in a line": message(length(PAGE) + b", %d" % len(PAGE)),
    "no length": message(),
    "empty length": message(b"Content-Length:"),
    "negative length": message(b"Content-Length: -1"),
    "length in words": message(b"Content-Length: unknown"),
    "length of 30 digits": message(b"Content-Length: " + b"9" * 30),
    "length 3 too large": message(length(PAGE, +3)),
    "length far too large": message(length(PAGE, +5000)),
    "length 3 too small": message(length(PAGE, -3)),
    "length far too small": message(length(PAGE, -60)),
    "body 3 bytes short": message(length(PAGE), body=PAGE[:-3]),
    "line end after the body": with_headers() + b"\r\n",
    "length and chunks": chunked(chunk(PAGE) + LAST, b"Content-Length: 5"),
    "chunked twice": chunked(chunk(PAGE) + LAST, CHUNKED),
    "chunked in version 1.0": message(CHUNKED, status=b"HTTP/1.0 200 OK"),
    "unknown transfer coding": with_headers(b"Transfer-Encoding: identity"),
    "no last chunk": chunked(chunk(PAGE)),
    "no last chunk or closing tag": chunked(chunk(PAGE[:-8])),
    "no line end after the last chunk": chunked(chunk(PAGE) + b"0\r\n"),
    "space after a chunk's size": chunked(chunk(PAGE, b"%x  ") + LAST),
    "chunk extension": chunked(chunk(PAGE, b"%X;a=b") + LAST),
    "bare line feeds in chunks too": message(CHUNKED, body=BARE_CHUNKS, end=b"\n"),
    "trailer": chunked(chunk(PAGE) + b"0\r\nX-Time: 1\r\n\r\n"),
    "sloppy trailer": chunked(chunk(PAGE) + b"0\r\nno colon\r\n\r\n"),
    "bytes after the last chunk": chunked(chunk(PAGE) + LAST + b"<!-- 3 ms -->"),
    "encoding none": encoded(b"none", PAGE),
    "encoding utf-8": encoded(b"utf-8", PAGE),
    "encoding identity": encoded(b"identity", PAGE),
    "encoding empty": encoded(b"", PAGE),
    "encoding GZIP": encoded(b"GZIP", GZIPPED),
    "encoding x-gzip": encoded(b"x-gzip", GZIPPED),
    "gzip and an unknown encoding on plain text": encoded(b"utf-8, gzip", PAGE),
    "gzip twice": encoded(b"gzip, gzip", gzip.compress(GZIPPED)),
    "gzip without its checksum": encoded(b"gzip", GZIPPED[:-8]),
    "gzip with a wrong checksum": encoded(b"gzip", GZIPPED[:-8] + bytes(8)),
    "bytes after gzip": encoded(b"gzip", GZIPPED + b"<!-- 3 ms -->"),
    "deflate": encoded(b"deflate", zlib.compress(PAGE)),
    "bare deflate": encoded(b"deflate", zlib.compress(PAGE, wbits=-15)),
    "brotli": encoded(b"br", brotli.compress(PAGE)),
    "zstd": encoded(b"zstd", zstandard.compress(PAGE)),
}

# With what we say of each.
REFUSED = {
    "two different lengths": (with_headers(length(PAGE, +1)), "two different Content-Lengths"),
    "NUL in a value": (with_headers(b"X-Id: a\0b"), "its headers hold a NUL byte"),
    "headers of 300 KB": (with_headers(b"X-Long: " + b"y" * 300_000), "headers are over 256 KB"),
    "no head": (PAGE, "does not begin with an HTTP status line"),
    "nothing": (b"", "closed the connection without an answer"),
    "half a head": (OK + b"\r\nContent-Ty", "closed the connection without an answer"),
    "not chunked after all": (chunked(PAGE), "broke off after 0 bytes"),
    "not gzip after all": (encoded(b"gzip", PAGE), "not compressed as its Content-Encoding says"),
    "not brotli after all": (encoded(b"br", PAGE), "not compressed as its"),
    "a chunk with no size": (message(CHUNKED, body=b"\xff\n", end=b"\n"), "not valid HTTP"),
    "gzip labelled deflate": (encoded(b"deflate", GZIPPED), "not compressed as its"),
}

# Chromium shows what has come of these. We try again.
INTERRUPTED = {
    "far short": (message(length(PAGE), body=PAGE[:100]), f"after 100 of {len(PAGE)} bytes"),
    "bare line feeds in chunks alone": (chunked(BARE_CHUNKS), "broke off after 0 bytes"),
    "half a chunk": (chunked(chunk(PAGE)[:104]), "broke off after 100 bytes"),
}
