"""What a user can see of a data folder, less its history."""

from seospider import Inspector, SearchEngine


def hits(folder, query="inurl:cn"):
    """Each hit with its duplicates. Which of them is shown may depend on which was seen first."""
    with SearchEngine(folder.path, log=False) as engine:
        results = engine.search(query, per_page=1000)
    return sorted(sorted([hit.url, *hit.duplicates]) for hit in results.hits)


def everything(folder, queries=()):
    inspector = Inspector(folder.path)
    status, audit = inspector.status(), inspector.audit().as_dict()
    for site in status["sites"]:
        del site["oldest_visit"], site["latest_visit"], site["overdue"]
    del status["runs"], audit["site_weights"]
    del audit["audited_at"], audit["fetched_from"], audit["fetched_until"]
    for finding in (*audit["findings"], *audit["links_from_other_sites"]):
        del finding["checked_at"]
    for section in audit["sections"]:
        section["rank"] = round(section["rank"], 4)
        section["flows"] = {name: round(flow, 4) for name, flow in section["flows"].items()}
    return {
        "pages": {page["url"]: page for page in inspector.pages()},
        "hits": {query: hits(folder, query) for query in ("inurl:cn", *queries)},
        "status": status | {"seeds": sorted(status["seeds"])},
        **audit,
    }
