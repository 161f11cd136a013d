import os
import re
import shutil
import subprocess
import sys
import zipfile

from seospider import DATA_FORMAT, __version__
from tests.conftest import ROOT
from tests.sites import tree

FORMATS = {"0.2.0": 4}  # of each version. Add a line for a new one, and never edit an old one.


def test_a_version_has_one_data_format(cli):
    assert FORMATS[__version__] == DATA_FORMAT
    printed = cli.run("--version").stdout
    assert printed == f"seospider {__version__} (data format {DATA_FORMAT})\n"
    assert f"\n## {__version__}\n" in (ROOT / "CHANGELOG.md").read_text("utf-8")


def test_no_pattern_repeats_a_group_possessively():
    """Python before 3.11.5, which Debian 12 has, matches `(...)*+` wrongly. Write `(?>(...)*)`."""
    possessive = re.compile(r"(?:(?<!\\)\)|\$\w+)(?:[*+?]|\{\w*,?\w*\})\+")
    sources = (
        path
        for package in ("seospider", "index", "pipelines")
        for path in (ROOT / package).rglob("*")
        if path.suffix in (".py", ".toml")
    )
    assert [path for path in sources if possessive.search(path.read_text("utf-8"))] == []


def test_the_wheel_is_whole_and_works_beside_a_users_own_index_py(tmp_path, cli, serve):
    source, installed, elsewhere = (tmp_path / name for name in ("source", "site", "elsewhere"))
    ignored = shutil.ignore_patterns(".*", "data", "build", "__pycache__", "*.egg-info")
    shutil.copytree(ROOT, source, symlinks=True, ignore=ignored)
    expected = {
        os.path.relpath(f"{parent}/{name}", source)
        for parent, _, names in os.walk(source / "seospider", followlinks=True)
        for name in names
    }
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    subprocess.run(build, cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info" not in name} == expected
        wheel.extractall(installed)

    elsewhere.mkdir()
    (elsewhere / "index.py").write_text("raise SystemExit('the wrong index')")
    there = {"cwd": elsewhere, "env": {"PYTHONPATH": str(installed)}}
    cli.run(*cli.crawl_command(serve(tree(3)).url), **there)
    assert "第2页" in cli.run("search", "第2页", **there).stdout


def test_the_demo_prints_its_searches_and_how_to_serve_them(tmp_path):
    command, env = (
        [sys.executable, ROOT / "demo/run.py"],
        {**os.environ, "DEMO_DATA": str(tmp_path)},
    )
    demo = subprocess.run(command, capture_output=True, text=True, env=env, cwd=tmp_path)
    assert demo.returncode == 0, demo.stderr
    firsts = [line.split(". ")[1] for line in demo.stdout.splitlines() if line.startswith(" 1. ")]
    assert [title[:8] for title in firsts] == [
        "奖学金申请办法",
        "关于大学生创新训",
        "结题报告填写说明",
        "张三",
        "选课与退课",
    ]
    assert "seospider --data samples serve" in demo.stdout
