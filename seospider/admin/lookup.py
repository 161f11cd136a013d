"""The URLs that a person means by a typed address."""

from contextlib import suppress

from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.urls import bare, has_scheme, host_of, site_of, without_parameters
from seospider.indexer.opening import open_store
from seospider.ingest.seeds import parse_seed
from seospider.store import Store
from seospider.store.seeds import Rules
from seospider.store.urls import Url


def address_meant(store: Store, typed: str) -> str:
    """The address that was typed, less any session id that was copied along with it."""
    address = parse_seed(typed, Rules()).url
    names = store.sites.session_parameters().get(site_of(address))
    is_known = not names or store.urls.get(address)
    return address if is_known else without_parameters(address, names or ())


def twins_of(store: Store, address: str) -> list[Url]:
    """The known URLs that differ from `address` at most in their scheme or in `www.`."""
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


def address_to_fetch(folder: DataFolder, typed: str) -> str:
    """The address to fetch. A missing scheme is taken from the known page, or its site."""
    with open_store(folder) as store:
        with suppress(InputError):
            return find_url(store, typed).url
        address = address_meant(store, typed)
        secure = f"https://{site_of(address)}/"
        if not has_scheme(typed) and any(seed.url.startswith(secure) for seed in store.seeds.all()):
            return address.replace("http:", "https:", 1)
        return address


def choose_sites(store: Store, typed: str | None) -> list[str]:
    """The crawled and the seeded sites, or the one that a person names, with or without `www.`."""
    seeded = (site_of(seed.url) for seed in store.seeds.typed())
    sites = sorted({*store.sites.crawled(), *seeded})
    if typed is None:
        return sites
    if chosen := [site for site in sites if is_named_by(site, typed)]:
        return chosen
    raise InputError(f"{site_in(typed)} has not been crawled. `seospider status` lists the sites.")


def is_named_by(site: str, typed: str) -> bool:
    return site_in(typed) in (bare(site), bare(host_of(site)))


def site_in(typed: str) -> str:
    return bare(site_of(parse_seed(typed, Rules()).url))
