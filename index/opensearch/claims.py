"""Which folder has which site. A site belongs to the folder whose partition has pages of it."""

from collections.abc import Collection, Iterator

from seospider.core.batches import batched
from seospider.index.backend import Conflict
from seospider.index.opensearch.cluster import Cluster
from seospider.index.opensearch.partitions import Manifest, Partitions, all_of_owner, owner_of
from seospider.index.opensearch.queries import one_of

SITES_AT_ONCE = 5_000


class Claims:
    """The owners of sites, from the point of view of one partition."""

    def __init__(self, cluster: Cluster, partitions: Partitions, partition: str) -> None:
        self._cluster, self._partitions, self._own = cluster, partitions, partition

    def held_by_others(
        self, sites: Collection[str], replaced: Collection[str] = ()
    ) -> dict[str, str]:
        """Each of `sites` that another folder has, with its partition, searched or not."""
        own = all_of_owner(self._own)
        return dict(self._holders(",-".join([self._partitions.pattern, own, *replaced]), sites))

    def conflicts(self, manifest: Manifest) -> Iterator[Conflict]:
        rivals = self.held_by_others(manifest.withheld)
        places = {name: self._partitions.manifest(name) for name in {*rivals.values()}}
        for site in sorted(manifest.withheld):
            theirs = places.get(name := rivals.get(site, ""))
            yield Conflict(site, str(theirs.place) if theirs else "", False, name)
        for name, theirs in self._partitions.manifests().items():
            if owner_of(name) != owner_of(self._own):
                for site, _ in self._holders(self._own, theirs.withheld):
                    yield Conflict(site, str(theirs.place), True, name)

    def _holders(self, indexes: str, sites: Collection[str]) -> Iterator[tuple[str, str]]:
        for some in batched(sites, SITES_AT_ONCE):
            holder = {"holder": {"terms": {"field": "_index", "size": 1}}}
            each = {"terms": {"field": "claim", "size": len(some)}, "aggs": holder}
            body = {"query": one_of("claim", some), "size": 0, "aggs": {"each": each}}
            # A closed partition fails the search, since it may have any of them.
            answer = self._cluster.search(indexes, body, expand_wildcards="open,closed")
            for bucket in answer.get("aggregations", {}).get("each", {}).get("buckets", ()):
                yield bucket["key"], bucket["holder"]["buckets"][0]["key"]
