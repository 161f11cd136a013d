"""The streams of a compound file, which is the container of Office 97."""

from io import BytesIO

from olefile import OleFileIO


def stream_of(body: bytes, name: str) -> bytes:
    with OleFileIO(BytesIO(body)) as storage:
        return bytes(storage.openstream(name).read())


def with_stream(body: bytes, name: str, content: bytes) -> bytes:
    """A copy of the file with one stream's content replaced. The length must be the same."""
    file = BytesIO(body)
    with OleFileIO(file, write_mode=True) as storage:
        storage.write_stream(name, content)
        return file.getvalue()
