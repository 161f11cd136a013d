"""`seospider user` and `journal`."""

import sys
from argparse import Namespace
from getpass import getpass

import msgspec

from seospider.admin.accounts import Accounts, User
from seospider.admin.lookup import choose_sites
from seospider.core import journal
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.terminal import say, to_json
from seospider.core.urls import readable
from seospider.indexer.opening import open_store

SUBJECTS_SHOWN = 5  # of one entry; --json has them all


def run_user(folder: DataFolder, options: Namespace) -> None:
    if options.action != "add" and not folder.path.is_dir():
        folder.require_store()
    with Accounts(folder) as accounts:
        if options.action == "add":
            accounts.checked(options.name, options.site)
            user = accounts.add(options.name, _password(options), options.site)
            say(f"Added {_described(user)}.")
            _point_out_unknown_sites(folder, user)
        elif options.action == "remove":
            accounts.remove(options.name)
            say(f"Removed {options.name}, whose sessions have ended.")
        elif options.action == "password":
            accounts.set_password(accounts.named(options.name).name, _password(options))
            say(f"{options.name} has a new password, and has to sign in again.")
        elif options.json:
            print(to_json([user._asdict() for user in accounts.users()], indent=2))
        else:
            for line in [*map(_described, accounts.users())] or ["There are no users."]:
                say(line)


def _point_out_unknown_sites(folder: DataFolder, user: User) -> None:
    if folder.store.exists():
        with open_store(folder) as store:
            known = choose_sites(store, None)
        for site in user.sites:
            if not any(map(User(user.name, (site,)).owns, known)):
                say(f"{site} has not been crawled. Check its spelling.")


def _described(user: User) -> str:
    role = f"webmaster of {', '.join(user.sites)}" if user.sites else "administrator"
    return f"{user.name}, {role}"


def _password(options: Namespace) -> str:
    if options.password_stdin:
        return sys.stdin.readline().rstrip("\r\n")
    if not sys.stdin.isatty():
        raise InputError("There is no terminal to ask for a password on. Use --password-stdin.")
    if (password := getpass("Password: ")) != getpass("Again: "):
        raise InputError("The two passwords differ.")
    return password


def run_journal(folder: DataFolder, options: Namespace) -> None:
    if not folder.path.is_dir():
        folder.require_store()
    entries = [*journal.entries(folder)]
    if options.json:
        print(to_json(msgspec.to_builtins(entries), indent=2))
        return
    for one in entries:
        subjects = [*map(readable, one.subjects[:SUBJECTS_SHOWN])]
        subjects += ["…"] * (len(one.subjects) > SUBJECTS_SHOWN)
        who = f"{one.user} in the console at {one.address}" if one.address else one.user
        what = " ".join([one.action, *subjects]) + f" ({one.detail})" * bool(one.detail)
        say(f"{one.at:%Y-%m-%d %H:%M:%S} {who}: {what}")
    if not entries:
        say("Nothing has been changed yet.")
