"""How often a question about a policy has its answer on the screen. Takes the labelled data."""

import sys
from pathlib import Path
from statistics import mean

from benchmarks.harness import imported, letters, records, table
from seospider import SearchEngine

ENOUGH = 0.8  # of an answer's runs of three characters


def trigrams(*texts):
    return {text[n : n + 3] for text in map(letters, texts) for n in range(max(len(text) - 2, 1))}


def holds(question, *texts):
    wanted = trigrams(question["answer"])
    return len(wanted & trigrams(*texts)) >= ENOUGH * len(wanted)


def figures(data):
    questions = records(data / "answers/policies.queries.jsonl.gz")
    pages = data / "answers/policies.pages.jsonl.gz"
    with imported(pages) as folder, SearchEngine(folder.path, log=False) as engine:
        asked = [(one, engine.search(one["query"], per_page=1)) for one in questions]

    def on_screen(results):
        above = [results.answer.text] if results.answer else []
        return above + [text for hit in results.hits for text in (hit.title, hit.snippet)]

    return {
        "questions with their document first": mean(
            one["url"] in [hit.url for hit in results.hits] for one, results in asked
        ),
        "questions with their answer shown": mean(
            holds(one, *on_screen(results)) for one, results in asked
        ),
        "answers that are right": mean(
            holds(one, results.answer.text) for one, results in asked if results.answer
        ),
    }


if __name__ == "__main__":
    table(("figure", "share"), figures(Path(sys.argv[1])).items())
