"""`seospider search`."""

import math
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict

from seospider.core.folder import DataFolder
from seospider.core.page import joined
from seospider.core.terminal import BOLD, DIM, GREEN, RED, complain, counted, say, styled, to_json
from seospider.core.urls import readable
from seospider.search.engine import SearchEngine
from seospider.search.marking import Marked
from seospider.search.results import Hit, Results


def run_search(folder: DataFolder, options: Namespace) -> None:
    with SearchEngine(folder.path) as engine:
        results = engine.search(
            " ".join(options.rest),
            options.page,
            options.per_page,
            since=options.since,
            until=options.until,
            sort=options.sort,
            facets=options.json,
        )
        if engine.needs_reindex:
            complain(
                "userdict.txt has changed. It applies after the next crawl, or `seospider reindex`."
            )
    if options.json:
        print(to_json(asdict(results), indent=2))
        return
    if notes := [*_notes(results)]:
        print(*notes, "", sep="\n")
    first = (results.page - 1) * results.per_page + 1
    for rank, hit in enumerate(results.hits, start=first):
        _print_hit(rank, hit, explain=options.explain)
    say(_footer(results))


def _notes(results: Results) -> Iterator[str]:
    if results.corrected:
        yield styled(f"Showing results for: {results.suggestion}")
    elif results.suggestion:
        yield styled(f"Did you mean: {results.suggestion}")
    if results.synonyms:
        yield styled(f"Also searched for: {', '.join(results.synonyms)}")
    for card in results.cards:
        yield f"{styled('[card]', DIM)} {styled(card.title, BOLD)}"
        links = (f"{name} {address}" for name, address in card.links.items())
        yield from (f"  {styled(line)}" for line in (*card.text.splitlines(), *links))
    if answer := results.answer:
        day = f"{answer.published:%Y-%m-%d}" if answer.published else ""
        source = (answer.title, readable(answer.url), day)
        yield from (f"  {styled(line, BOLD)}" for line in answer.text.split("\n"))
        yield f"  {styled('  '.join(filter(None, source)), DIM)}"
    elif results.total and not results.full_matches:
        yield "No page has all of the words. These have some of them."
    for block in (block for block in results.blocks if not results.repeats(block)):
        labels = [f"{p.label} {readable(p.url)}" for p in block.pictures]
        for label in labels or [f"{hit.title} {readable(hit.url)}" for hit in block.hits]:
            yield f"{styled(f'[{block.kind}]', DIM)} {styled(label)}"


def _print_hit(rank: int, hit: Hit, *, explain: bool) -> None:
    notes = [
        " › ".join(filter(None, (hit.site_name, hit.column))),
        hit.published and f"{hit.published:%Y-%m-%d}",
        hit.filetype != "html" and hit.filetype.upper(),
        hit.address_only and "not read, known by its links",
    ]
    print(f"{rank:>2}. {_marked(Marked(hit.title, hit.title_highlights), BOLD)}")
    remarks = "".join(f"  {styled(note, DIM)}" for note in notes if note)
    print(f"    {styled(readable(hit.url), GREEN)}{remarks}")
    if hit.snippet and not hit.repeats_fields():
        print(f"    {_marked(Marked(hit.snippet, hit.highlights))}")
    for name, values in hit.fields.items():
        print(f"    {styled(f'{name}：', DIM)}{styled(joined(values))}")
    if hit.missing:
        print("    " + styled(f"Missing: {' '.join(hit.missing)}", DIM))
    if hit.duplicates:
        more = f" and {len(hit.duplicates) - 1} more" if hit.duplicates[1:] else ""
        print(f"    {styled(f'Also at {readable(hit.duplicates[0])}{more}', DIM)}")
    if explain:
        parts = ", ".join(f"{name} {value:+.3f}" for name, value in hit.parts.items())
        print(f"    {styled(f'score {hit.score:.3f}: {parts}', DIM)}")
    print()


def _marked(passage: Marked, style: str = "") -> str:
    return "".join(styled(piece, RED if marked else style) for piece, marked in passage.pieces())


def _footer(results: Results) -> str:
    if results.unfiltered and not results.total:
        return f"No results in that period, and {results.unfiltered:,} outside it."
    if not results.total:
        return f"No results for {results.query}"
    pages = math.ceil(results.total / results.per_page)
    where = f", page {results.page} of {pages}" if pages > 1 or results.page > 1 else ""
    return f"{counted(results.total, 'result')}{where}."
