"""Registered domains, by the Public Suffix List."""

from functools import cache, lru_cache

from tldextract import TLDExtract

from seospider.core.urls import host_of, is_ip_address


@cache
def _suffix_list() -> TLDExtract:
    """The bundled Public Suffix List: nothing is downloaded or cached."""
    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


@lru_cache(maxsize=100_000)
def domain_of(site: str) -> str:
    """The registered domain: `pku.edu.cn` for `www.math.pku.edu.cn:8080`."""
    host = host_of(site).rstrip(".")
    parts = _suffix_list()(host)
    if parts.suffix or is_ip_address(host):
        return parts.top_domain_under_public_suffix or host
    return ".".join(host.split(".")[-2:])  # an intranet name
