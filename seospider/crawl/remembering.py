"""Making a later run the same crawl, by laying the folder's setup under what the run is given.

What a run is given adds to the setup, or replaces the part that has the same name. Nothing leaves
the setup because a run lacks it: only `-s FORGET=name` takes a part out.

A project and a subclass are remembered by name and imported by each run, so edits to them apply.
`settings.toml` is read by each run too, so what it names is never copied into the setup.
"""

import os
import site
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import msgspec
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings
from scrapy.utils.misc import load_object

from seospider.core.configuration import DEFAULTS
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.setup import CLASS_LISTS, Project, Setup, read_setup, write_setup
from seospider.fetch.proxies import REMEMBERED_PROXIES, with_environment
from seospider.fetch.tls import authorities_in_environment, check_authority, trust

OUR_SETTINGS = "seospider.settings"
# Settings priorities. The first is one above that of our own module, which the project replaces.
_PROJECT = SETTINGS_PRIORITIES["project"] + 1
_REMEMBERED = 33  # above the project's and the spider's settings, below settings.toml

# Of our settings and Scrapy's, those that decide which pages a crawl can get.
_KEPT = (
    "ALLOWED_NETWORKS COOKIES_ENABLED DEFAULT_REQUEST_HEADERS DOWNLOAD_BIND_ADDRESS "
    "DOWNLOAD_HANDLERS HTTPAUTH_* HTTPPROXY_* RENDER_BROWSER ROBOTSTXT_OBEY SITE_BUDGETS "
    "TLS_UNVERIFIED_HOSTS USER_AGENT"
)
# A limit that had to be raised will be needed again. One that is lowered is for a trial.
_KEPT_IF_RAISED = (
    "COMPONENT_TIMEOUT DOWNLOAD_DELAY DOWNLOAD_MAXSIZE DOWNLOAD_TIMEOUT READ_MEMORY_MB "
    "READ_TIMEOUT RENDER_TIMEOUT"
)
_UNLIMITED_AT_ZERO = ("DOWNLOAD_MAXSIZE", "READ_MEMORY_MB")
# These say how one process starts and where its output goes, so not even a project's are carried.
_OF_ONE_RUN = (
    "ASYNCIO_EVENT_LOOP CHECK COMMANDS_MODULE DATA_DIR FEEDS FEED_URI FORGET HTTPCACHE_* LOG_* "
    "PROJECT PYTHON_SHELL REMEMBERED_* SETTINGS_MODULE SPIDER_MODULES TWISTED_REACTOR*"
)

_T = TypeVar("_T")


def _is_among(name: str, patterns: str) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns.split())


def is_for_users_code(name: str) -> bool:
    """Whether a setting is neither ours nor a library's."""
    known = name in DEFAULTS or hasattr(default_settings, name)
    return not known and not _is_among(name, "REDIS_* REMEMBERED_* FORGET")


def path_of(component: Any) -> str:
    if isinstance(component, str):
        return component
    return f"{component.__module__}.{getattr(component, '__qualname__', '')}"


class Memory:
    """The setup of one run, and the record of it in the data folder."""

    def __init__(self, folder: DataFolder, settings: BaseSettings) -> None:
        """Makes the remembered modules importable."""
        self.folder = folder
        self._at_start = self._written = read_setup(folder)
        names = [name.strip() for name in settings.getlist("FORGET")]
        parts = self._at_start.described()
        if unknown := [name for name in names if name not in (*parts, "all")]:
            raise InputError(
                f"FORGET names {unknown[0]}, which {folder.path} does not remember. "
                f"It remembers {', '.join(parts) or 'nothing'}."
            )
        self.setup = Setup() if "all" in names else self._at_start.without(names)
        self._proven = self.setup  # its proxy and CA file have worked before
        self._given: set[str] = set()  # the names of the run's own settings and arguments
        self._has_code = False
        sys.path.extend(path for path in self.setup.import_paths if path not in sys.path)

    # Loading

    def refusal(self, name: str, part: str, trouble: str, cure: str) -> InputError:
        return InputError(
            f"{self.folder.path} was crawled with {part}, {trouble}. No crawl runs without it. "
            f"{cure}, or crawl once with -s FORGET={name} to give it up."
        )

    def _imported(self, name: str, part: str, path: str, load: Callable[[str], _T]) -> _T:
        try:
            return load(path)
        except Exception as error:  # noqa: BLE001 - the user's module may raise anything
            cure = "Put it back, crawl once from where it is now"
            if path.startswith("__main__.") or "<locals>" in path:
                cure = "Run the script that defines it, move it to the top level of a module"
            trouble = f"which cannot be loaded ({type(error).__name__}: {error})"
            raise self.refusal(name, part, trouble, cure) from None

    def spider(self) -> type | None:
        path = self.setup.spider
        return self._imported("spider", f"the spider {path}", path, load_object) if path else None

    def _project(self, given: ModuleType | None) -> ModuleType | None:
        """The project's settings module. One that is not the remembered project is refused."""
        if (known := self.setup.project) is None:
            return given
        part = f"the Scrapy project in {known.file}"
        module = given or self._imported("project", part, known.module, import_module)
        found = _project_of(module)
        has_moved = found.module == known.module and not Path(known.file).exists()
        if not has_moved and os.path.realpath(found.file) != os.path.realpath(known.file):
            trouble = f"but this run has the settings in {found.file}"
            raise self.refusal("project", part, trouble, "Crawl from that project")
        return module

    # Applying

    def apply(self, settings: BaseSettings, custom: Mapping[Any, Any]) -> None:
        """Call it once `settings` have the spider's `custom` ones and those of `settings.toml`."""
        in_file, module = self.folder.settings(), _settings_module(settings)
        in_module = _settings_in(module)
        users = module if module and module.__name__ != OUR_SETTINGS else None
        project = self._project(users)
        # On a project's first crawl its settings are all in place, as Scrapy combines them.
        in_project = _settings_in(project) if self.setup.project else {}
        self._apply_components(settings, in_project, in_file, given_by=(in_module, custom))
        given = _given(settings, in_module)
        for values, priority in ((in_project, _PROJECT), (self.setup.settings, _REMEMBERED)):
            for name, value in values.items():
                if not (name in given or name in CLASS_LISTS or _is_among(name, _OF_ONE_RUN)):
                    settings.set(name, value, priority)
        self.setup = replace(self.setup, project=_project_of(project) if project else None)
        lists = (listed(settings, name) for name in CLASS_LISTS)
        self._has_code = bool(project or self.setup.spider or any(lists))
        kept = {
            name: _absolute(value) if name == "RENDER_BROWSER" else value
            for name, value in given.items()
            if name not in in_file and _is_kept(name, value, has_code=self._has_code)
        }
        stored = self._merged(self.setup.settings, kept)
        self.setup = replace(self.setup, settings=stored)
        self._given.update(name for name in self.setup.unstorable if name in settings)
        self._apply_network(settings)

    def _apply_components(
        self,
        settings: BaseSettings,
        in_project: Mapping[str, Any],
        in_file: Mapping[str, Any],
        given_by: Iterable[Mapping[Any, Any]],
    ) -> None:
        """`given_by` are the run's sources that a later run reads again for itself."""
        remembered = {}
        for name in CLASS_LISTS:
            current, filed = listed(settings, name), _by_path(listed(in_file, name))
            sourced = [entry for one in given_by for entry in _by_path(listed(one, name)).items()]
            given = dict(entry for entry in _by_path(current).items() if entry not in sourced)
            orders = self.setup.components.get(name, {}) | given
            orders = {path: order for path, order in orders.items() if path not in filed}
            if orders:
                remembered[name] = orders
            # A class given as an object stays an object, since it may have no import path.
            combined = listed(in_project, name) | current
            objects = {path_of(one): one for one in combined if not isinstance(one, str)}
            for path, order in orders.items():
                if order is not None and path not in given and path not in objects:
                    self._imported(path, f"the component {path}", path, load_object)
            merged = _by_path(combined) | orders
            if merged != _by_path(current):
                classes = {objects.get(path, path): order for path, order in merged.items()}
                settings.set(name, classes, max(settings.getpriority(name) or 0, _REMEMBERED) + 1)
        self.setup = replace(self.setup, components=remembered)

    def _apply_network(self, settings: BaseSettings) -> None:
        given = authorities_in_environment()
        authorities = self.setup.authorities | given
        lacking = {name: value for name, value in authorities.items() if name not in given}
        for name, value in lacking.items():
            try:
                check_authority(name, value)
            except OSError as error:
                trouble = f"which cannot be used ({error.strerror})"
                cure = f"Put it back, crawl once with another {name}"
                raise self.refusal(name, f"{name}={value}", trouble, cure) from None
        trust(lacking)
        proxies = self.setup.proxies
        if settings.getbool("HTTPPROXY_ENABLED"):
            proxies = with_environment(proxies)
        settings.set(REMEMBERED_PROXIES, proxies, _REMEMBERED)
        self.setup = replace(self.setup, authorities=authorities, proxies=proxies)

    def _merged(self, stored: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
        """The values to store. Those that cannot be stored are noted by name."""
        plain = {name: _as_json(value) for name, value in given.items()}
        lost = [name for name, value in plain.items() if value is NotImplemented]
        others = (name for name in self.setup.unstorable if name not in given)
        self.setup = replace(self.setup, unstorable=tuple(sorted({*others, *lost})))
        self._given.update(given)
        return {name: value for name, value in {**stored, **plain}.items() if name not in lost}

    def take_arguments(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The subclass's own arguments: those given, over those that it had before."""
        arguments = {**self.setup.arguments, **given}
        if self.setup.spider:
            stored = self._merged(self.setup.arguments, given)
            self.setup = replace(self.setup, arguments=stored)
        for name in self.setup.unstorable:
            if name not in self._given:
                trouble = "a Python object that cannot be stored"
                cure = "Run the script that gives it, define it in a Scrapy project's settings"
                raise self.refusal(name, name, trouble, cure)
        return arguments

    # Recording

    def note_import_paths(self) -> None:
        """Call it once the user's code has been imported."""
        paths = _import_paths(self.folder, self.setup.import_paths) if self._has_code else ()
        self.setup = replace(self.setup, import_paths=paths)

    def save(self, *, has_fetched: bool) -> None:
        """A new proxy or CA file is recorded only once it has worked, so a typo replaces none."""
        if has_fetched:
            self._proven = self.setup
        proven = self._proven
        setup = replace(self.setup, authorities=proven.authorities, proxies=proven.proxies)
        if setup != self._written:
            write_setup(self.folder, setup)
            self._written = setup

    def changes(self) -> list[str]:
        """What the run has changed in the record, for its summary."""
        old, new = self._at_start.described(), self._written.described()
        added = [name for name in new if new[name] != old.get(name)]
        gone = [name for name in old if name not in new]
        told = (("Remembered for later crawls", added), ("Forgotten", gone))
        return [f"{heading}: {', '.join(names)}." for heading, names in told if names]


def _settings_module(settings: BaseSettings) -> ModuleType | None:
    """The module that this run's settings came from. A program may have used none."""
    is_ours = settings["COMMANDS_MODULE"] == "seospider.commands"
    name = settings["SETTINGS_MODULE"] or (is_ours and OUR_SETTINGS)
    return import_module(name) if name else None


def _project_of(module: ModuleType) -> Project:
    return Project(module.__name__, str(Path(module.__file__ or "").absolute()))


def _settings_in(module: ModuleType | None) -> dict[str, Any]:
    return {name: getattr(module, name) for name in dir(module) if name.isupper()}


def _given(settings: BaseSettings, in_module: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that came from `-s`, or from the program that started the crawl."""
    given = {}
    for name in settings:
        priority = settings.getpriority(name) or 0
        if name in CLASS_LISTS or not isinstance(name, str):
            continue
        if priority >= SETTINGS_PRIORITIES["cmdline"] or (
            priority == SETTINGS_PRIORITIES["project"]
            and (name not in in_module or _as_json(settings[name]) != _as_json(in_module[name]))
        ):
            given[name] = settings[name]
    return given


def _is_kept(name: str, value: Any, *, has_code: bool) -> bool:
    if _is_among(name, _KEPT_IF_RAISED) and value is not None:
        is_unlimited = name in _UNLIMITED_AT_ZERO and float(value) == 0
        return is_unlimited or float(value) >= float(DEFAULTS[name])
    is_users = has_code and is_for_users_code(name) and not _is_among(name, _OF_ONE_RUN)
    return is_users or _is_among(name, _KEPT)


def _absolute(program: Any) -> Any:
    return str(Path(program).absolute()) if os.sep in str(program) else program


def _as_json(value: Any) -> Any:
    """The value as it would be read back from the record, or `NotImplemented`."""

    def encode(other: Any) -> Any:
        if isinstance(other, BaseSettings):
            return other.copy_to_dict()
        return str(Path(other).absolute())  # raises TypeError unless it is a path

    with suppress(TypeError, ValueError):
        return msgspec.json.decode(msgspec.json.encode(value, enc_hook=encode))
    return NotImplemented


def listed(source: Mapping[Any, Any], name: str) -> dict[str | type, int | None]:
    """The classes in one list of components, each with its order."""
    with suppress(TypeError, ValueError):
        orders: dict[Any, Any] = dict(BaseSettings(source.get(name)))
        if all(isinstance(order, int | float | None) for order in orders.values()):
            return orders
    raise InputError(f'{name} must give each class a number: {{"mine.Mine": 300}}.')


def _by_path(orders: Mapping[Any, Any]) -> dict[str, Any]:
    return {path_of(component): order for component, order in orders.items()}


def _import_paths(folder: DataFolder, remembered: Iterable[str]) -> tuple[str, ...]:
    """The entries of `sys.path` that the user's code needs, and that cron's Python would lack."""
    used = set()
    for name, module in list(sys.modules.items()):
        if "." not in name and name not in ("__main__", "__mp_main__", "seospider"):
            found = getattr(module, "__dict__", {})
            places = found.get("__path__") or filter(None, [found.get("__file__")])
            used |= {os.path.dirname(place) for place in places}  # noqa: PTH120 - Path is slower
    # Code may import more of PYTHONPATH later. The entry that holds seospider is left out.
    named = {*remembered, *filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))}
    ours = Path(__file__).parents[2]
    wanted = {Path(path).absolute() for path in named} - {ours} | {
        Path(path).absolute() for path in used
    }
    own = (Path(os.__file__).parent, *map(Path, site.getsitepackages()))
    paths = dict.fromkeys(Path(entry).absolute() for entry in sys.path)
    return tuple(
        str(path)
        for path in paths
        if path in wanted and path != folder.path and path.exists()
        if not any(path.is_relative_to(place) for place in own)
    )
