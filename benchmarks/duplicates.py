"""Precision and recall of collapsing, on generated reprints. Takes the folder of labelled data.

Each labelled article gets five reprints, which should collapse into it, and up to six revisions
that say something else, which should not. None of them is a reprint found in the wild.
"""

import json
import random
import re
import sys
from itertools import combinations
from pathlib import Path

import rjieba

from benchmarks.harness import imported, records, scratch, table
from seospider.indexer.opening import open_store


def variants(text, other, chance):
    sentences = re.split("(?<=。)", text)
    sentences[chance.randrange(len(sentences))] = (
        chance.choice(other.split("。")[:-1] or [other[:30]]) + "。"
    )
    yield True, "mirror", text
    yield True, "header", f"来源：某某日报\n本站转载此文，只为传递信息。\n{text}\n责任编辑：某某"
    yield (
        True,
        "boilerplate",
        f"当前位置：首页 > 新闻\n作者：张三 点击数：12\n{text}\n【打印】【关闭】",
    )
    yield True, "wechat", f"原标题：某某\n{text}\n（完）\n来源 | 某某大学\n编辑丨王芳"
    yield True, "typography", re.sub("，", ", ", text).replace("\n", "\n\n　　")
    yield False, "rewritten", "".join(sentences)
    yield False, "added", f"{text}\n以上安排因故取消。"
    yield False, "field", re.sub("。(?=[^。]*。)", "。\n来源：企业自筹\n", text, count=1)
    yield False, "negated", re.sub("(?=[是会能可])", "不", text, count=1)
    yield False, "numbers", re.sub(r"\d+", lambda number: str(int(number[0]) + 1), text)
    names = [word for word, tag in rjieba.tag(text) if tag == "nr" and word[1:]]
    yield False, "name", text.replace(max(names, key=names.count), "欧阳青岚") if names else text


def figures(data):
    chance = random.Random(1)
    labelled = records(data / "extraction.jsonl.gz")
    texts = list({r["text"]: 0 for r in labelled if r["lang"] == "zh" and r["kind"] == "article"})
    pages, truth = {}, {}
    for number, text in enumerate(texts):
        for same, name, variant in [
            (True, "original", text),
            *variants(text, texts[number - 1], chance),
        ]:
            if same or variant != text:
                url = f"http://{name}.example/{number}"
                pages[url], truth[url] = variant, number if same else url
    with scratch() as path:
        lines = (json.dumps({"url": url, "text": text}) for url, text in pages.items())
        (path / "pages.jsonl").write_text("\n".join(lines))
        with imported(path / "pages.jsonl") as folder, open_store(folder) as store:
            groups = {store.urls.by_id(m.id).url: m.original for m in store.duplicates.all()}

    def pairs(labels):
        return {(a, b) for a, b in combinations(sorted(labels), 2) if labels[a] == labels[b]}

    found, wanted = pairs(groups), pairs(truth)
    right = len(found & wanted)
    return {"precision": right / len(found), "recall": right / len(wanted)}


if __name__ == "__main__":
    table(("measure", "share"), figures(Path(sys.argv[1])).items())
