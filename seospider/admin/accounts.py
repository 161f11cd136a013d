"""The console's users, their sessions and their failed sign-ins, in a SQLite file of their own."""

import hashlib
import re
import secrets
import time
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple, Self

import msgspec
from werkzeug.security import check_password_hash, generate_password_hash

from seospider.admin.lookup import site_in
from seospider.core import journal
from seospider.core.errors import InputError
from seospider.core.files import create_for_owner
from seospider.core.folder import DataFolder
from seospider.core.journal import Action
from seospider.core.urls import bare, host_of, path_of, typed_address
from seospider.store.database import Database, json_list

SHORTEST_PASSWORD, LONGEST_PASSWORD = 8, 200
IDLE_SECONDS, SESSION_SECONDS = 2 * 3600, 12 * 3600  # a long lunch, and a long working day
FAILURES_COUNT_FOR = 15 * 60  # seconds
# Failed sign-ins that cause a lockout. The first limit is low, and the others are high enough
# that one forgetful person locks out neither a colleague nor an office.
_MOST_FAILURES = {"name = ?1 AND address = ?2": 5, "name = ?1": 20, "address = ?2": 30}
_NAME = re.compile(r"\w[\w.@-]{0,63}")
_SCHEMA = """
CREATE TABLE IF NOT EXISTS users (
    name TEXT PRIMARY KEY COLLATE NOCASE, sites TEXT NOT NULL, password_hash TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS sessions (
    token_hash TEXT PRIMARY KEY, name TEXT NOT NULL COLLATE NOCASE, began REAL, used REAL
);
CREATE TABLE IF NOT EXISTS failures (name TEXT COLLATE NOCASE, address TEXT, at REAL);
CREATE TABLE IF NOT EXISTS secret (key TEXT NOT NULL);
"""


class LockedOutError(InputError):
    """There have been too many failed sign-ins of late."""


class User(NamedTuple):
    name: str
    sites: tuple[str, ...]  # a webmaster's, without `www.`; an administrator has none

    @property
    def is_administrator(self) -> bool:
        return not self.sites

    def owns(self, site: str) -> bool:
        """Whether the user may manage the site. A host covers its ports, but not subdomains."""
        return (
            self.is_administrator or bare(site) in self.sites or bare(host_of(site)) in self.sites
        )


class Accounts:
    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder
        folder.path.mkdir(parents=True, exist_ok=True)
        create_for_owner(folder.users, 0o600)
        self._db = Database(folder.users)
        self._db.run_script(_SCHEMA)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def users(self) -> list[User]:
        return self._select("true")

    def _select(self, where: str, *parameters: object) -> list[User]:
        sql = f"SELECT name, sites FROM users WHERE {where} ORDER BY name"
        rows = self._db.execute(sql, parameters)
        return [User(name, tuple(msgspec.json.decode(sites))) for name, sites in rows]

    def named(self, name: str) -> User:
        if not (found := self._select("name = ?", name)):
            raise InputError(f"There is no user {name}. `seospider user list` names them.")
        return found[0]

    def checked(self, name: str, sites: Iterable[str]) -> User:
        """Validate a new user's name and sites, without adding the user."""
        if not _NAME.fullmatch(name):
            raise InputError("A user's name has up to 64 letters, digits, dots, dashes or @.")
        if self._select("name = ?", name):
            raise InputError(f"There is a user {name} already.")
        return User(name, tuple(dict.fromkeys(map(_whole_site, sites))))

    def add(self, name: str, password: str, sites: Iterable[str] = ()) -> User:
        hashed = _hashed(password)
        with self._db.transaction():
            user = self.checked(name, sites)
            sql = "INSERT INTO users VALUES (?, ?, ?)"
            self._db.execute(sql, (name, json_list(user.sites), hashed))
        journal.record(self._folder, Action.ADD_USER, [name], " ".join(user.sites))
        return user

    def remove(self, name: str) -> None:
        with self._db.transaction():
            self._forget(self.named(name), "users", "sessions")
        journal.record(self._folder, Action.REMOVE_USER, [name])

    def set_password(self, name: str, password: str) -> None:
        """Change the password, end the user's sessions and clear their failed sign-ins."""
        hashed = _hashed(password)
        with self._db.transaction():
            self._forget(self.named(name), "sessions", "failures")
            self._db.execute("UPDATE users SET password_hash = ? WHERE name = ?", (hashed, name))
        journal.record(self._folder, Action.SET_PASSWORD, [name])

    def _forget(self, user: User, *tables: str) -> None:
        for table in tables:
            self._db.execute(f"DELETE FROM {table} WHERE name = ?", (user.name,))

    def sign_in(self, name: str, password: str, address: str) -> str | None:
        """The token of a new session, or None if the name or the password is wrong."""
        db, now, attempt = self._db, time.time(), (name[:100], address)
        with db.transaction():  # count a failure first, or parallel guesses would get through
            db.execute("DELETE FROM failures WHERE abs(? - at) > ?", (now, FAILURES_COUNT_FOR))
            sql = f"SELECT {', '.join(f'total({same})' for same in _MOST_FAILURES)} FROM failures"
            counts = zip(db.execute(sql, attempt).fetchone(), _MOST_FAILURES.values(), strict=True)
            if any(count >= most for count, most in counts):
                raise LockedOutError("There have been too many failed sign-ins. Try again later.")
            db.execute("INSERT INTO failures VALUES (?, ?, ?)", (*attempt, now))
        held = db.value("SELECT password_hash FROM users WHERE name = ?", name)
        # An unknown name takes as long as a known one.
        if not check_password_hash(held or _hash_of_nothing(), password):
            return None
        token = secrets.token_urlsafe()
        with db.transaction():
            db.execute("DELETE FROM failures WHERE name = ? AND address = ?", attempt)
            db.execute("DELETE FROM sessions WHERE began < ?", (now - SESSION_SECONDS,))
            db.execute(  # unless the password has just been changed
                "INSERT INTO sessions SELECT ?, name, ?2, ?2 FROM users"
                " WHERE name = ? AND password_hash = ?",
                (_digest(token), now, name, held),
            )
        return token

    def user_of(self, token: str) -> User | None:
        """The user whose session has this token, or None if the session has ended."""
        now, session = time.time(), "token_hash = ? AND began > ? AND used > ?"
        live = _digest(token), now - SESSION_SECONDS, now - IDLE_SECONDS
        found = self._select(f"name = (SELECT name FROM sessions WHERE {session})", *live)
        sql = f"UPDATE sessions SET used = ? WHERE used < ? AND {session}"
        self._db.execute(sql, (now, now - 60, *live))
        return found[0] if found else None

    def sign_out(self, token: str) -> None:
        self._db.execute("DELETE FROM sessions WHERE token_hash = ?", (_digest(token),))

    def secret_key(self) -> str:
        """The key that signs cookies and forms, generated on first use."""
        sql = "INSERT INTO secret SELECT ? WHERE NOT EXISTS (SELECT * FROM secret)"
        self._db.execute(sql, (secrets.token_hex(),))
        return str(self._db.value("SELECT key FROM secret"))


def _whole_site(typed: str) -> str:
    if path_of(typed_address(typed)) != "/":
        raise InputError(f"A webmaster has whole sites, such as {site_in(typed)}, with no path.")
    return site_in(typed)


def _hashed(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise InputError(f"A password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters.")
    return generate_password_hash(password)


@cache
def _hash_of_nothing() -> str:
    return generate_password_hash(secrets.token_hex())


def _digest(token: str) -> str:
    """Hash a session token, so that a copy of the file cannot be used to sign in."""
    return hashlib.sha256(token.encode()).hexdigest()
