"""The files in a .zip that are worth reading, and their content types, judged by name."""

import re
from collections.abc import Iterator

from seospider.pipelines.extract.files.package import Member, Package

# What macOS, Windows, Office and version control leave beside a user's files.
_LITTER = re.compile(
    r"(?:^|/)(?:__MACOSX/|\.(?!\.?/)|~\$|~.*\.tmp$|(?:thumbs\.db|desktop\.ini)$)", re.IGNORECASE
)
_MEDIA = re.compile(r"\.(?:jpe?g|png|gif|bmp|webp|tiff?|mp[34]|avi|mov)$", re.IGNORECASE)
# A table that is exported as .xls is often text. Source code and settings are not documents.
_CONTENT_TYPES = {
    **dict.fromkeys(["txt", "csv", "md", "doc", "xls"], "text/plain"),
    **dict.fromkeys(["htm", "html"], "text/html"),
}


def members(package: Package) -> Iterator[Member]:
    return (member for member in package.members() if not _LITTER.search(member.name))


def is_media(member: Member) -> bool:
    return bool(_MEDIA.search(member.name))


def content_type(member: Member) -> str:
    """The Content-Type that the file's name suggests. Sniffing its bytes takes precedence."""
    if not member.name:
        return "text/html"
    return _CONTENT_TYPES.get(member.name.rpartition(".")[2].lower(), "application/x-other")
