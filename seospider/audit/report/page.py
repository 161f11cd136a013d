"""Fills the template. The page may run its own script and style sheet, and load nothing."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from seospider.audit.audit import Audit
from seospider.audit.notices import day_of, notices
from seospider.audit.overview import HOME, OTHER
from seospider.audit.report import charts
from seospider.audit.report.listings import Listings
from seospider.audit.rows import EXAMPLES, count_in, open_rows
from seospider.audit.wording import Language, words
from seospider.core.urls import readable

SITES_A_PAGE = 10
_HERE = Path(__file__).parent


def render_report(audit: Audit, language: Language = "en") -> str:
    wording = words(language)
    environment = Environment(
        loader=FileSystemLoader(_HERE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters |= {
        "number": "{:,}".format,
        "percent": charts.percent,
        "day": day_of,
        "readable": readable,
    }
    style, script, listings = _read("report.css"), _read("report.js"), Listings(audit, language)
    spoken = wording["page"] | wording["related"] | wording["severity"] | wording["change"]
    return environment.get_template("report.html").render(
        audit=audit,
        overview=audit.overview,
        counts=audit.counts,
        notices=[*notices(audit, language)],
        open_rows=open_rows(audit.rows),
        count_in=count_in,
        menus=_menus(audit, language),
        listings=listings,
        data=listings.as_dict() | {"words": spoken, "sitesAPage": SITES_A_PAGE},
        charts=charts,
        language=language,
        words=wording,
        style=style,
        script=script,
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "base-uri 'none'; form-action 'none'",
        section_names={OTHER: wording["page"]["other"], HOME: wording["type"]["home"]},
        EXAMPLES=EXAMPLES,
        SITES_A_PAGE=SITES_A_PAGE,
    )


def _menus(audit: Audit, language: Language) -> dict[str, dict[str, str]]:
    """The values of each filter, with their labels."""
    kinds, wording = [row.first.kind for row in audit.rows], words(language)
    return {
        "kind": {kind: kind.wording(language).name for kind in dict.fromkeys(kinds)},
        "severity": wording["severity"],
        "site": {site: site for site in audit.sites},
        "change": wording["change"] if audit.comparison else {},
    }


def _read(name: str) -> str:
    return (_HERE / name).read_text("utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
