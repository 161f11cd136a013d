"""The URLs that a person means by a typed address."""

from seospider.core.errors import InputError
from seospider.core.urls import bare, has_scheme, host_of, site_of, without_parameters
from seospider.ingest.seeds import parse_seed
from seospider.store import Store
from seospider.store.seeds import Rules
from seospider.store.urls import Url


def address_meant(store: Store, typed: str) -> str:
    """Without any session id that was copied along with it."""
    address = parse_seed(typed, Rules()).url
    names = store.sites.session_parameters().get(site_of(address))
    is_known = not names or store.urls.get(address)
    return address if is_known else without_parameters(address, names or ())


def twins_of(store: Store, address: str) -> list[Url]:
    """The known URLs that differ from it only in their scheme or in `www.`."""
    spellings = (f"{s}://{www}{bare(address)}" for www in ("", "www.") for s in ("http", "https"))
    return list(filter(None, map(store.urls.get, dict.fromkeys([address, *spellings]))))


def find_url(store: Store, typed: str) -> Url:
    """The known URL that a person means, who may have left out its scheme."""
    address = address_meant(store, typed)
    url = store.urls.get(address)
    if not has_scheme(typed) and not (url and store.pages.has(url.id)):
        url = store.urls.get(address.replace("http:", "https:", 1)) or url
    if url is None:
        raise InputError(f"{address} is not known. To have it fetched, use `seospider submit`.")
    return url


def choose_sites(store: Store, typed: str | None) -> list[str]:
    """The crawled and the seeded sites, or the one that a person names, with or without `www.`."""
    seeded = (site_of(seed.url) for seed in store.seeds.typed())
    sites = sorted({*store.sites.crawled(), *seeded})
    if typed is None:
        return sites
    if chosen := [site for site in sites if is_named_by(site, typed)]:
        return chosen
    raise InputError(f"{_site_in(typed)} has not been crawled. `seospider status` lists the sites.")


def is_named_by(site: str, typed: str) -> bool:
    return _site_in(typed) in (bare(site), bare(host_of(site)))


def _site_in(typed: str) -> str:
    return bare(site_of(parse_seed(typed, Rules()).url))
