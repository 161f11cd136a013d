"""Fills the template. The page may run its own script and style sheet, and load nothing."""

import tomllib
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from typing import Any, get_args

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from seospider.audit.audit import OTHER, Audit
from seospider.audit.findings import Language
from seospider.audit.report import charts
from seospider.audit.report.listings import PAGE_SIZE, Listings
from seospider.core.errors import InputError

_HERE = Path(__file__).parent


def render_report(audit: Audit, language: Language = "en") -> str:
    if language not in get_args(Language):
        raise InputError(f"A report's language is en or zh, not {language!r}.")
    environment = Environment(
        loader=FileSystemLoader(_HERE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters |= {"number": "{:,}".format, "percent": charts.percent}
    style, script, wording = _read("report.css"), _read("report.js"), words(language)
    return environment.get_template("report.html").render(
        audit=audit,
        overview=audit.overview,
        listings=Listings(audit, language, wording["reason"] | wording["canonical"]),
        charts=charts,
        language=language,
        words=wording,
        style=style,
        script=script,
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "base-uri 'none'; form-action 'none'",
        OTHER=OTHER,
        PAGE_SIZE=PAGE_SIZE,
    )


def words(language: Language) -> dict[str, Any]:
    return {
        group: {key: wording[language] for key, wording in table.items()}
        for group, table in tomllib.loads(_read("words.toml")).items()
    }


def _read(name: str) -> str:
    return (_HERE / name).read_text("utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
