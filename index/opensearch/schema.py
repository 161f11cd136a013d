"""A partition's settings and fields.

The cluster analyses nothing: each text field is given our own tokens, with spaces between them.
"""

from seospider.core.text import fingerprint
from seospider.index.analysis.words import analysis_fingerprint
from seospider.index.backend import Signal
from seospider.index.document import EXACT_FIELDS, FIELDS_FINGERPRINT, TermField, Zone
from seospider.index.opensearch.cluster import Json
from seospider.index.opensearch.settings import Settings
from seospider.index.weights import K1, B

FORMAT = 1
PAGE = "page"  # the field that holds a stored `Document`, and the `kind` of a record that has it
COUNT_MARK = "\x7f"  # between a term and its frequency; folding takes it out of all text
START = "START"  # the first token of each zone; folded text has no capitals
# A bonus is kept as a term's frequency, which has to be a whole number.
BONUS_UNIT = 0.05
LONGEST_VALUE = 2_000  # characters, of one that can be a facet

FACETS = [field.name for field in EXACT_FIELDS if field.type is str]

# BM25 without its inverse document frequency, which comes with the query as a boost. That way a
# term's count and its bonus are weighed alike, and by the pages of all the shards that still exist.
_BM25 = {
    "type": "scripted",
    "weight_script": {"source": "return (double) field.sumTotalTermFreq / field.docCount;"},
    "script": {
        "source": f"double norm = {K1} * ({1 - B} + {B} * doc.length / weight);"
        f"return query.boost * {K1 + 1} * doc.freq / (doc.freq + norm);"
    },
}
_LINEAR = {
    "type": "scripted",
    "script": {"source": f"return query.boost * {BONUS_UNIT} * doc.freq;"},
}


def counts_field(field: TermField) -> str:
    """The field with each term of the title and content, at its tallied frequency."""
    return f"counts.{field}"


def bonus_field(field: TermField) -> str:
    """The field with each term's zone bonus as its frequency, in units of `BONUS_UNIT`."""
    return f"bonuses.{field}"


def zone_field(zone: Zone) -> str:
    """The zone's tokens with their positions."""
    return f"zones.{zone.name.lower()}"


def exact_term(field: str, value: object) -> str:
    """A term of the `exact` field, on which every `Equals` is answered."""
    term = f"{field}={value}"
    is_plain = len(term) < LONGEST_VALUE and term.isprintable() and "=" not in field
    return term if is_plain else str(fingerprint(field, str(value)))


def edition() -> int:
    """A partition can be read only by the code that gives the same number."""
    return fingerprint(f"{FORMAT} {FIELDS_FINGERPRINT} {analysis_fingerprint()}")


def replication(replicas: int | None) -> Json:
    if replicas is None:
        return {"auto_expand_replicas": "0-1"}
    return {"auto_expand_replicas": "false", "number_of_replicas": replicas}


def definition(settings: Settings) -> Json:
    return {
        "settings": {
            "number_of_shards": settings.shards,
            **replication(settings.replicas),
            "refresh_interval": "60s",  # each commit refreshes
            # The threads of a concurrent search would share one scripted similarity's variables.
            "search.concurrent_segment_search.mode": "none",
            "similarity": {"bm25": _BM25, "linear": _LINEAR},
            "analysis": {
                "filter": {"counted": {"type": "delimited_term_freq", "delimiter": COUNT_MARK}},
                "analyzer": {"counted": {"tokenizer": "whitespace", "filter": ["counted"]}},
            },
        },
        "mappings": {
            "dynamic": "strict",
            "_source": {"includes": [PAGE, "store", "signals", "content"]},
            "properties": _properties(),
        },
    }


def _properties() -> Json:
    counted = {"type": "text", "analyzer": "counted", "index_options": "freqs"}
    positional = {"type": "text", "analyzer": "whitespace", "similarity": "bm25"}
    number, stored = {"type": "long"}, {"type": "object", "enabled": False}
    return {
        "kind": {"type": "keyword", "doc_values": False},
        PAGE: stored,
        "store": stored,
        "content": stored,  # of a manifest, or of a piece of a dictionary
        "id": number,  # in its own folder
        "key": number,  # the fingerprint of its URL
        "group": number,  # the same for all its duplicates, and missing if it has none
        "size": number,
        "published": number,
        "prior": {"type": "float", "index": False},  # 1, plus the priors other than freshness
        "claim": {"type": "keyword"},  # its site without www
        "exact": {"type": "keyword", "doc_values": False},
        **{f"signals.{signal}": {"type": "double"} for signal in Signal},
        **{f"values.{name}": {"type": "keyword", "ignore_above": LONGEST_VALUE} for name in FACETS},
        **{counts_field(f): counted | {"similarity": "bm25"} for f in TermField},
        **{bonus_field(f): counted | {"similarity": "linear", "norms": False} for f in TermField},
        **{zone_field(zone): positional | {"norms": zone is Zone.CONTENT} for zone in Zone},
    }
