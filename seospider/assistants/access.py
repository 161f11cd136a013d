"""Which assistants may ask, and what they see. Both follow `settings.toml` without a restart."""

import hmac
from collections.abc import Mapping
from enum import Enum, auto
from typing import Any, NamedTuple, Self

from seospider.core.audience import Audience
from seospider.core.errors import InputError, SeospiderError
from seospider.core.folder import DataFolder
from seospider.core.watching import Watched
from seospider.search.engine import SearchEngine

OFF = "This is off until settings.toml has API_KEYS."


class Refusal(Enum):
    OFF = auto()
    NO_KEY = auto()
    WRONG_KEY = auto()


class NothingVisibleError(SeospiderError):
    def __init__(self) -> None:
        super().__init__(
            "No page is open to assistants, which see only what the public sees. In sites.toml, "
            "the owner can give a site that is open to the world `internal = false`, or in "
            'settings.toml set ASSISTANT_AUDIENCE = "internal".'
        )


class Access(NamedTuple):
    keys: tuple[bytes, ...]
    audience: Audience

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        keys, audience = settings.get("API_KEYS", []), settings.get("ASSISTANT_AUDIENCE", "public")
        if not isinstance(keys, list) or not all(
            isinstance(k, str) and _is_a_token(k) for k in keys
        ):
            raise InputError('API_KEYS must be a list of keys in ASCII without spaces, as ["…"].')
        if audience not in ("public", "internal", "owner"):
            raise InputError(
                f'ASSISTANT_AUDIENCE must be "public", "internal" or "owner", not {audience!r}.'
            )
        return cls(tuple(key.encode() for key in keys), Audience.of_viewer(audience))

    def refusal(self, authorization: str | None) -> Refusal | None:
        """Why a request with this Authorization header is refused, or None if it is allowed."""
        scheme, _, key = (authorization or "").strip().partition(" ")
        if not self.keys:
            return Refusal.OFF
        if scheme.lower() != "bearer" or not key:
            return Refusal.NO_KEY
        given = key.strip().encode(errors="replace")
        return (
            None if any(hmac.compare_digest(given, one) for one in self.keys) else Refusal.WRONG_KEY
        )

    def view(self, engine: SearchEngine) -> SearchEngine:
        return engine.shown_to(self.audience, asker="assistant")


def watched_access(folder: DataFolder) -> Watched[Access]:
    """An invalid settings file falls back to no keys, lest revoked access stay in force."""
    return Watched(
        lambda: Access.of(folder.settings()), folder.settings_file, mistaken=Access.of({})
    )


def check_visible(view: SearchEngine) -> None:
    """Call it when nothing was found, so that an assistant does not take that for the answer."""
    if not view.has_pages():
        raise NothingVisibleError


def _is_a_token(key: str) -> bool:
    return key.isascii() and key.isprintable() and key.split() == [key]
