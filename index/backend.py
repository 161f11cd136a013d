"""What seospider asks of an index back end.

A back end has two jobs: an `IndexWriter` follows the store's revision log, and an `IndexReader`
retrieves. Both deal in plain records, and no result is longer than the caller asked for. Text
analysis, query planning, final ranking, snippets and blocks are written once, above this interface.
`tests/index/test_contract.py` holds every back end to it.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import date
from enum import Enum, StrEnum, auto
from pathlib import Path
from typing import Any, NamedTuple, NewType, Protocol, TypeVar

from msgspec import Struct

from seospider.core.arrays import Mask
from seospider.core.folder import DataFolder
from seospider.index.analysis.ngrams import NgramCounts
from seospider.index.analysis.words import Segmenter, UserWord, segmenter_for
from seospider.index.document import Document, TermField
from seospider.index.features import Features
from seospider.index.query.conditions import EVERYTHING, Condition
from seospider.index.query.plan import Plan
from seospider.index.query.request import Sort
from seospider.index.query.terms import Term

Key = NewType("Key", int)  # names a document, but only to the reader that returned it
_T = TypeVar("_T")
# A lazy result. A remote back end sends all pending queries in one request, so create every `Later`
# before calling any.
Later = Callable[[], _T]


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """What an index was made from. It is committed atomically with the documents."""

    source: str = ""  # the identity of the store
    revision: int = 0  # every change up to this one is in the index
    user_words: tuple[UserWord, ...] = ()  # the user dictionary that its pages were cut with

    @property
    def segmenter(self) -> Segmenter:
        return segmenter_for(self.user_words)


class Signal(StrEnum):
    """Numbers that change without the page's text, and are updated without indexing it again."""

    AUTHORITY = "authority"  # from 0 to 1, by document id
    SITE = "site"  # from 0 to 1, by `Document.site`
    GROUP = "group"  # by document id: a positive number that a page shares with its duplicates
    CANONICAL_RANK = "canonical_rank"  # by document id: its place in that group, 0 for the original


Signals = Mapping[Signal, Mapping[Any, float]]  # the values of each, by id or by site
NO_SIGNALS: Signals = {}


class Conflict(NamedTuple):
    """A site that this data folder and another, which writes to the same index, both have."""

    site: str  # without www
    rival: str  # where the other folder is; empty if it has given the site up
    is_ours: bool  # it is this folder's pages that are indexed
    partition: str  # the other folder's part of the index


class Candidate(Struct, frozen=True, gc=False):
    key: Key
    score: float  # by the formula in `index/weights.py`
    published: int  # as `seconds_of` gives it, or below all those if the page has no date


class Wanted(NamedTuple):
    """Which details to return for each hit, besides its `Features`."""

    duplicates: int = 0  # the most to list
    parts: bool = False


class Description(NamedTuple):
    parts: dict[str, float] | None  # if wanted; they add up to its score, and none is 0
    duplicates: tuple[str, ...]  # the URLs of the others in its group, by canonical rank


class Order(Enum):
    """Orders that need no query."""

    SHORTEST = auto()  # the least text first
    PRIOR = auto()  # the highest sum of priors first


class Backend(Protocol):
    """One data folder's index. Get it from `index.opening.open_index`.

    If the index is on other machines, any method here or below may raise `RemoteIndexError`.
    """

    @property
    def is_embedded(self) -> bool:
        """Whether it is inside the data folder, so that a copy of the folder has one of its own."""

    def reader(self, today: date) -> "IndexReader":
        """The latest commit, with freshness reckoned from `today`.

        It is cheap to call for every search, and returns the same object until something changes.
        Raises `NoIndexError`, `DamagedIndexError` or `OutdatedIndexError`.
        """

    def read(self, today: date, work: Callable[["IndexReader"], _T]) -> _T:
        """`work(reader(today))`, done again if the index changed under it."""

    def count_own(self, condition: Condition) -> int:
        """How many of this folder's documents meet the condition. Raises as `reader` does."""

    def own_revision(self) -> int:
        """The revision of this folder's checkpoint. Raises as `reader` does."""

    def conflicts(self) -> list[Conflict]: ...

    def writer(self) -> AbstractContextManager["IndexWriter"]:
        """Wait for any other writer, in any process, and exclude them until the block ends.

        A missing, damaged or outdated index opens empty, with a blank checkpoint.
        """

    def rebuild(self, catch_up: Callable[["Backend"], object], *, takes_over: bool = False) -> None:
        """Fill a new index while this one answers searches, then swap it in atomically.

        `catch_up` is called on the new index twice. The second time, this index's writers are
        held off, so that a page removed during the first call cannot come back. Only with
        `takes_over` may it replace what another copy of the folder wrote.
        """

    def local_checkpoint(self) -> Checkpoint | None:
        """The latest commit's checkpoint, if it is kept in the data folder. Writes nothing.

        Raises `OutdatedIndexError` for an index of an older format, other fields or another
        analysis, `DataFolderError` for one from a newer version, and otherwise as `reader` does.
        """

    def copy_to(self, backup: DataFolder) -> None:
        """Copy whatever the index keeps in the data folder, as of one commit."""

    def idle(self) -> AbstractContextManager[None]:
        """Keep writers out, writing nothing. Raises `BlockingIOError` if one is at work."""

    def writable_paths(self) -> list[Path]:
        """The files and folders that a writer needs permission to change."""


class IndexWriter(Protocol):
    """Readers see no change before `commit`, and every change once it has returned."""

    @property
    def checkpoint(self) -> Checkpoint: ...

    @property
    def batch_size(self) -> int:
        """The total `Document.size` that is best written in one commit."""

    def clear(self, checkpoint: Checkpoint) -> None:
        """Drop every document that this folder wrote, and start again from `checkpoint`."""

    def upsert(self, documents: Sequence[Document], signals: Signals = NO_SIGNALS) -> None:
        """Add documents, replacing any that have the same ids.

        `signals` has their present values, for a back end that keeps those in each document.
        """

    def delete(self, ids: Collection[int]) -> None:
        """Ids that the index does not have are ignored."""

    def commit(self, revision: int, *, more_to_come: bool = False) -> None:
        """Publish the changes durably, and advance the checkpoint to `revision`.

        With `more_to_come`, giving back the space of deleted pages can wait for a later commit,
        and so can showing an index that is being filled from the start.
        """

    def has_signal(self, signal: Signal) -> bool:
        """False if it was never set or has been lost. The caller then sets it again."""

    def set_signals(self, signals: Signals) -> None:
        """Replace all the values of each, without waiting for a commit. A missing one is 0."""

    def end_conflicts(self, sites: Collection[str]) -> None:
        """Forget that these sites' pages were left out because another folder had the sites."""


class IndexReader(Protocol):
    """Any number of threads can share one."""

    @property
    def checkpoint(self) -> Checkpoint: ...

    def prepare(self, terms: Iterable[Term], planning: Callable[[], object], /) -> None:
        """Announce a search, so that a remote back end can prefetch what it needs in one go.

        `terms` are those that were typed. The back end may call `planning` as a dry run to learn
        the rest. That run gets placeholder results, so it must cache none.
        """

    def match(self, plan: Plan) -> "Matches":
        """Run a query. Of each group of duplicates, one matching page is kept: an invited one, or
        that with the most votes for `plan.loose`, and among equals the lowest canonical rank."""

    def count(self, condition: Condition = EVERYTHING) -> int:
        """How many documents meet the condition, duplicates included."""

    def counts(self, conditions: Sequence[Condition]) -> list[int]:
        """`count` for each condition, in one request if the index is on another machine."""

    def select(self, condition: Condition, order: Order, limit: int) -> list[Key]:
        """The first documents that meet the condition, duplicates included."""

    def documents(self, keys: Iterable[Key]) -> Iterable[Document]:
        """The stored documents, in the order of `keys`.

        Where a reader is no snapshot, it raises `StaleReaderError` for one that has just gone.
        """

    def features(self, keys: Iterable[Key]) -> list[Features]:
        """`Features.of` each of the `documents`. A back end may have them ready."""

    # These three are cheap because they may still count deleted pages. Use them to rank guesses,
    # and confirm a guess with `count`.

    @property
    def ngrams(self) -> NgramCounts:
        """The n-gram counts of the titles and main text of the pages that were read."""

    def known_terms(self, field: TermField, terms: Iterable[str]) -> list[str]:
        """Those of `terms` that the field has."""

    def terms_starting(
        self, field: TermField, prefix: str, effort: int, then: str = ""
    ) -> Mapping[str, int]:
        """Terms with their numbers of pages: at least the first `effort` in code point order.
        With `then`, only those that have its characters, in order, after their first."""


class Matches(Protocol):
    """The pages that one query found, with duplicates collapsed. They stay in the back end."""

    def weights(self) -> Mapping[Term, float]:
        """`weight_of` each term of the plan."""

    def filtered(self, condition: Condition) -> "Matches":
        """What the query finds with one more constraint. Where that excludes a page, one of its
        duplicates may take its place."""

    def total(self) -> Later[int]: ...

    def top(
        self, limit: int, sort: Sort = "relevance", among: Condition = EVERYTHING
    ) -> Later[list[Candidate]]:
        """The best or newest hits that meet `among`, which is applied after duplicates are
        collapsed. Ties go by score and then by the URL's fingerprint, not by order of indexing."""

    def facets(self, limits: Mapping[str, int]) -> Later[dict[str, dict[str, int]]]:
        """For exact fields that hold one string, up to so many of the commonest non-empty values,
        each with the total that filtering on it gives."""

    def meeting(self, keys: Sequence[Key], conditions: Sequence[Condition]) -> Later[Mask]:
        """A row for each key, which says whether that page meets each condition."""

    def describing(
        self, keys: Sequence[Key], wanted: Wanted
    ) -> Callable[[Sequence[Key]], list[Description]]:
        """Request details of some candidates. The function returned gives those of any subset."""
