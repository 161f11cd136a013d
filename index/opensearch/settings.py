"""The OPENSEARCH_ settings, checked. No message quotes the URL, since it may hold a password."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self
from urllib.parse import unquote, urlsplit

from seospider.core.configuration import DEFAULTS, check_values
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder

# A password may have any character, so it runs to the last @.
_URL = re.compile(r"(https?://)(?:([^:]*):(.*)@)?([\w.:\[\]-]+(?:/[\w./-]*)?)", re.I | re.DOTALL)
_BETWEEN_URLS = re.compile(r"[\s,，;]+(?=https?://)", re.I)
_FORM = "must look like https://user:password@host:9200, or be a list of those."
_ALIAS = re.compile(r"[a-z0-9][a-z0-9_-]{0,99}")


class Node(NamedTuple):
    url: str  # without the user and the password
    login: tuple[str, str] | None

    def __repr__(self) -> str:
        return self.url


@dataclass(frozen=True, slots=True)
class Settings:
    nodes: tuple[Node, ...]
    alias: str
    ca_file: Path | None
    shards: int
    replicas: int | None
    timeout: float

    @classmethod
    def of(cls, folder: DataFolder) -> Self:
        given: dict[str, Any] = DEFAULTS | folder.settings()
        check_values(given)
        for name in given.keys() & {
            "OPENSEARCH_USER",
            "OPENSEARCH_USERNAME",
            "OPENSEARCH_PASSWORD",
        }:
            if "@" not in str(given["OPENSEARCH_URL"]):
                raise InputError(f"{name} is not a setting. OPENSEARCH_URL {_FORM}")
        alias, replicas = given["OPENSEARCH_INDEX"], given["OPENSEARCH_REPLICAS"]
        if not (isinstance(alias, str) and _ALIAS.fullmatch(alias)):
            raise InputError(
                f"OPENSEARCH_INDEX must be a name of small letters, digits, - and _, not {alias!r}."
            )
        return cls(
            _nodes(given["OPENSEARCH_URL"]),
            alias,
            _ca_file(folder, given["OPENSEARCH_CA_FILE"]),
            int(given["OPENSEARCH_SHARDS"]),
            None if replicas is None else int(replicas),
            float(given["OPENSEARCH_TIMEOUT"]),
        )


def _nodes(given: object) -> tuple[Node, ...]:
    """A user and a password that are given with one URL also apply to those that have none."""
    listed = given if isinstance(given, list) else [given]
    nodes = [_node(url) for one in listed for url in _BETWEEN_URLS.split(str(one).strip())]
    shared = next((node.login for node in nodes if node.login), None)
    return tuple(Node(url, login or shared) for url, login in nodes)


def _node(url: str) -> Node:
    try:
        if found := _URL.fullmatch(url):
            scheme, user, password, rest = found.groups()
            bare = urlsplit(scheme + rest.rstrip("/"))
            if bare.hostname and bare.port != 0:
                return Node(
                    bare.geturl(), (_unescaped(user), _unescaped(password)) if user else None
                )
    except ValueError:  # the port, or an IPv6 address
        pass
    raise InputError(f"OPENSEARCH_URL {_FORM}")


def _unescaped(text: str) -> str:
    try:
        return unquote(text, errors="strict")
    except UnicodeDecodeError:  # then the % stands for itself
        return text


def _ca_file(folder: DataFolder, given: object) -> Path | None:
    if not given:
        return None
    path = folder.path / Path(str(given)).expanduser()
    if not path.is_file():
        raise InputError(f"OPENSEARCH_CA_FILE names {path}, which is not a file.")
    return path
