"""Web archives, which sites export under the name .doc because Word opens them."""

from email import message_from_bytes

from seospider.pipelines.extract.unreadable import UnreadableError, damaged_on_error


def page_in_archive(body: bytes) -> tuple[bytes, str]:
    """The HTML and its Content-Type."""
    with damaged_on_error():
        for part in message_from_bytes(body).walk():
            if part.get_content_type() == "text/html":
                html = part.get_payload(decode=True)
                assert isinstance(html, bytes)
                return html, str(part["Content-Type"])
    raise UnreadableError("damaged: a web archive without a page")
