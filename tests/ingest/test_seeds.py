import pytest

from seospider import InputError
from seospider.ingest.seeds import read_seeds
from seospider.store.seeds import Rules


def urls(typed):
    seeds, problems = read_seeds(str(typed), Rules())
    assert problems == []
    return [seed.url for seed in seeds]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("WWW.PKU.EDU.CN", ["http://www.pku.edu.cn/"]),
        (
            "清华大学.cn/招生（本科）",
            ["http://xn--xkry9kk1bz66a.cn/%E6%8B%9B%E7%94%9F%EF%BC%88%E6%9C%AC%E7%A7%91%EF%BC%89"],
        ),
        ("ｈｔｔｐｓ：／／ａ．ｃｎ／", ["https://a.cn/"]),
        ("localhost:8000,a.cn:443", ["http://localhost:8000/", "https://a.cn/"]),
        (
            "a.cn，b.cn、c.cn; d.cn/x,e.cn,",
            [f"http://{s}" for s in ("a.cn/", "b.cn/", "c.cn/", "d.cn/x", "e.cn/")],
        ),
        ("http://a.cn/list,1,2.html,http://b.cn", ["http://a.cn/list,1,2.html", "http://b.cn/"]),
        ("a.cn/list.txt", ["http://a.cn/list.txt"]),
        ('1. "a.cn/#top" # the main site', ["http://a.cn/"]),
    ],
)
def test_seeds_as_people_type_them(typed, expected):
    assert urls(typed) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_seed_files_as_people_save_them(tmp_path, encoding):
    path = tmp_path / "种子.txt"
    path.write_bytes("a.cn/新闻\r\n\r\n# 学校\r\n b.cn  # 备用\r\n".encode(encoding))
    assert urls(path) == ["http://a.cn/%E6%96%B0%E9%97%BB", "http://b.cn/"]


def test_a_bad_seed_is_named_with_its_line_and_the_good_ones_remain(tmp_path):
    path = tmp_path / "seeds.txt"
    path.write_text("a.cn\nftp://b.cn\n学校主页\nhttp://me:secret@c.cn\nd.cn")
    seeds, problems = read_seeds(str(path), Rules())
    assert [seed.url for seed in seeds] == ["http://a.cn/", "http://d.cn/"]
    assert [problem.split(": ")[0] for problem in problems] == [
        f"{path}, line {n}" for n in (2, 3, 4)
    ]
    assert "secret" not in str(problems)


@pytest.mark.parametrize("typed", ["seeds.txt", "./missing", "lists/seeds.txt"])
def test_a_missing_file_is_not_taken_for_a_host(typed):
    with pytest.raises(InputError, match="no seed file"):
        read_seeds(typed, Rules())
