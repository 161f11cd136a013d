"""The partitions of one alias: their names, their manifests, and which of them are searched.

ALIAS                          the pages of every folder's current partition
ALIAS.all                      the same partitions, with their manifests
ALIAS.partition.OWNER.SERIAL   one partition; OWNER stands for the folder's store
ALIAS.write.OWNER.SERIAL       the alias through which it is written
"""

import os
import re
import socket
from collections.abc import Collection
from pathlib import Path

import msgspec

from seospider.core.errors import IndexUnavailableError, RemoteIndexError
from seospider.core.folder import DataFolder
from seospider.core.text import fingerprint
from seospider.index.backend import Checkpoint, Signal
from seospider.index.opensearch import schema
from seospider.index.opensearch.cluster import Cluster, Json, StatusError
from seospider.index.opensearch.dictionary import Stored
from seospider.index.opensearch.receipt import Receipt
from seospider.index.opensearch.settings import Settings

MANIFEST = "manifest"  # its id
MOST_PARTITIONS = 1_000
_NOT_FOUND = 404
_MANIFESTS = {"query": {"ids": {"values": [MANIFEST]}}, "size": MOST_PARTITIONS}


class Place(msgspec.Struct, frozen=True):
    """Where a data folder is."""

    host: str
    path: str

    @classmethod
    def of(cls, folder: Path) -> "Place":
        return cls(socket.gethostname(), str(folder.resolve()))

    def is_beside(self, other: "Place") -> bool:
        """Whether this folder still exists, on the machine that has the other."""
        is_near = self.host == other.host and self.path != other.path
        return is_near and DataFolder.at(self.path).store.exists()

    def __str__(self) -> str:
        return f"{self.host}:{self.path}"


class Manifest(msgspec.Struct, frozen=True):
    """What a partition holds. It is written before and after each batch of other records."""

    place: Place  # of the folder that wrote it
    edition: int  # see `schema.edition`
    checkpoint: Checkpoint
    replicas: int | None
    version: int = 0  # that the latest batch is written with
    mark: str = ""  # a random name for that batch, which the folder's receipt has too
    dictionaries: tuple[Stored, ...] = ()  # the largest first
    signals: frozenset[Signal] = frozenset()  # those that have been set
    withheld: frozenset[str] = frozenset()  # sites that were left out, as another folder had them


def owner_of(partition: str) -> str:
    return partition.split(".")[2]


def all_of_owner(partition: str) -> str:
    """A wildcard pattern for this partition and the others of the same store."""
    return f"{partition.rpartition('.')[0]}.*"


def write_alias_of(partition: str) -> str:
    return partition.replace(".partition.", ".write.")


class Partitions:
    def __init__(self, cluster: Cluster, settings: Settings) -> None:
        self._cluster, self._settings = cluster, settings
        self.alias, self._everything = settings.alias, f"{settings.alias}.all"
        self.pattern = f"{self.alias}.partition.*"
        self._name = re.compile(rf"{self.alias}\.partition\.[0-9a-f]{{16}}\.[0-9a-f]{{8}}")

    def includes(self, partition: str) -> bool:
        return bool(self._name.fullmatch(partition))

    def existing(self) -> dict[str, bool]:
        """Each partition, with whether it is searched. Refuses an alias that is not ours."""
        found = self._cluster.read("GET", f"/_resolve/index/{self.alias}*", expand_wildcards="all")
        names = {self.alias, self._everything}
        indexes = {
            index["name"]: index.get("aliases", [])
            for index in (*found.get("indices", ()), *found.get("data_streams", ()))
        }
        spanned = [alias["indices"] for alias in found.get("aliases", ()) if alias["name"] in names]
        for name in names.intersection(indexes).union(*spanned):
            if not self.includes(name):
                raise RemoteIndexError(
                    f"On {self._cluster.name}, {self.alias} stands for an index that seospider did "
                    f"not make ({name}), and it is left alone. Set another OPENSEARCH_INDEX."
                )
        return {name: names <= set(held) for name, held in indexes.items() if self.includes(name)}

    def manifests(self) -> dict[str, Manifest]:
        """The manifests of the partitions that are searched."""
        try:
            answer = self._cluster.search(self._everything, _MANIFESTS)
        except StatusError as error:
            if error.status != _NOT_FOUND:
                raise
            if not any(self.existing().values()):
                return {}
            answer = self._cluster.search(self._everything, _MANIFESTS)  # a rebuild was swapped in
        return {hit["_index"]: _manifest(hit) for hit in answer["hits"]["hits"]}

    def asking_for_versions(self) -> tuple[Json, Json]:
        """The header and the body of a search for the versions of the `manifests`."""
        return {"index": self._everything}, _MANIFESTS | {"_source": False, "version": True}

    @staticmethod
    def versions_in(answer: Json) -> dict[str, int]:
        return {hit["_index"]: hit["_version"] for hit in answer["hits"]["hits"]}

    def manifest(self, partition: str) -> Manifest | None:
        """The latest manifest, from the primary shard. None if there is no such partition."""
        path, asked = f"/{partition}/_mget", {"ids": [MANIFEST]}
        [record] = self._cluster.read("POST", path, asked, preference="_primary")["docs"]
        if "error" in record and record["error"]["type"] != "index_not_found_exception":
            raise self._cluster.failure(503, record["error"])
        return _manifest(record) if record.get("found") else None

    def new_name(self, source: str) -> str:
        owner = fingerprint(source) % 2**64
        return f"{self.alias}.partition.{owner:016x}.{os.urandom(4).hex()}"

    def create(self, partition: str) -> None:
        definition = schema.definition(self._settings)
        definition["aliases"] = {write_alias_of(partition): {}}
        try:
            self._cluster.write("PUT", f"/{partition}", definition)
        except StatusError:
            if partition not in self.existing():  # or else the request was repeated
                raise

    def replicate(self, partition: str) -> None:
        replication = schema.replication(self._settings.replicas)
        self._cluster.write("PUT", f"/{partition}/_settings", {"index": replication})

    def refresh(self, partition: str) -> None:
        """Make all that has been written visible to searches, on every replica."""
        if self._cluster.write("POST", f"/{partition}/_refresh")["_shards"]["failed"]:
            raise IndexUnavailableError(f"{self._cluster.name} cannot refresh {partition} now.")

    def predecessors(
        self, partition: str, receipt: Receipt, place: Place
    ) -> dict[str, Manifest | None]:
        """The folder's other partitions: those of the same store, whichever copy wrote them, and
        those that an earlier store in the same folder left."""
        found = {}
        for name in self.existing().keys() - {partition}:
            if owner_of(name) == owner_of(partition):
                found[name] = self.manifest(name)
            elif name in (receipt.partition, receipt.replaces):
                held = self.manifest(name)
                found |= {name: held} if held and held.place == place else {}
        return found

    def swap_in(self, partition: str, replaced: Collection[str]) -> None:
        """In one step, add the partition to the aliases and delete those that it replaces."""
        pages: Json = {"term": {"kind": schema.PAGE}}
        actions = [
            {"add": {"index": partition, "alias": self.alias, "filter": pages}},
            {"add": {"index": partition, "alias": self._everything}},
            *({"remove_index": {"index": old}} for old in replaced),
        ]
        self._cluster.write("POST", "/_aliases", {"actions": actions})

    def delete(self, partition: str) -> None:
        self._cluster.write("DELETE", f"/{partition}")


def _manifest(record: Json) -> Manifest:
    return msgspec.convert(record["_source"]["content"], Manifest)
