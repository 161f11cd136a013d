"""A later run is the same crawl, whatever its working directory and environment."""

import json
import os
import ssl
import subprocess
import sys
from textwrap import dedent

import certifi
import pytest
import trustme
from filelock import FileLock

from seospider.core.setup import SETUP_FILE, paths_to_read, read_setup
from tests.conftest import ROOT
from tests.sites import html, prose

PIPELINE = """
from scrapy.exceptions import DropItem

class DropInternal:
    @classmethod
    def from_crawler(cls, crawler):
        pipeline = cls()
        pipeline.word = crawler.settings["SECRET_WORD"]
        return pipeline

    def process_item(self, item):
        if self.word in item["text"]:
            raise DropItem("internal")
        return item

class Idle:
    pass

class Addon:
    def update_settings(self, settings):
        settings["ITEM_PIPELINES"][DropInternal] = 300
"""
SPIDERS = """
from seospider.spiders.batch import BatchSpider
from seospider.spiders.incremental import IncrementalSpider

class Campus(BatchSpider):
    name = "campus"
    def parse_page(self, response, item):
        item["title"] += self.mark

class Hourly(IncrementalSpider):
    name = "hourly"
    def parse_page(self, response, item):
        item["title"] += self.mark

class Other(BatchSpider):
    name = "other"
    def parse_page(self, response, item):
        pass
"""
BY_OPTIONS = {"ITEM_PIPELINES": '{"filters.DropInternal": 300}', "SECRET_WORD": "内部资料"}


def pages(prefix="/"):
    return {
        prefix: html("首页", prose(0), links=["/public", "/internal"]),
        f"{prefix}public": html("通知", prose(1)),
        f"{prefix}internal": html("名单", f"{prose(2)} 内部资料"),
    }


@pytest.fixture(autouse=True)
def public_roots(monkeypatch):
    """As many shells have it. It must not take the place of a private CA."""
    monkeypatch.setenv("SSL_CERT_FILE", certifi.where())
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)


@pytest.fixture
def site(serve):
    return serve(pages())


@pytest.fixture
def record(folder):
    return folder.path / SETUP_FILE


@pytest.fixture
def cron(cli, folder):
    """Runs the line that `cron` prints, as cron would, and returns its mail."""

    def run(status=0):
        folder.settings_file.write_text("DOWNLOAD_DELAY = 0")
        command = cli.run("cron").stdout.split(maxsplit=5)[5]
        # The variable only makes sure that this copy of seospider is the one that runs.
        environment = {"PYTHONPATH": str(ROOT)}
        done = subprocess.run(
            ["/bin/sh", "-c", command], env=environment, cwd="/", capture_output=True, text=True
        )
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture
def python(folder):
    def run(*arguments, cwd, status=0):
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            env={**os.environ, "SEOSPIDER_DATA": str(folder.path), "PYTHONPATH": str(ROOT)},
            cwd=cwd,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def scrapy(python):
    def crawl(*arguments, **options):
        return python("-P", "-m", "scrapy", "crawl", *arguments, "-sDOWNLOAD_DELAY=0", **options)

    return crawl


@pytest.fixture
def start_project(python, tmp_path):
    def start(name, settings):
        python("-m", "scrapy", "startproject", name, cwd=tmp_path)
        package = tmp_path / name / name
        (package / "pipelines.py").write_text(PIPELINE)
        (package / "spiders/campus.py").write_text(SPIDERS)
        generated = (package / "settings.py").read_text()
        (package / "settings.py").write_text(
            f"from seospider.settings import *\n{generated}\nSECRET_WORD = '内部资料'\n"
            f"SPIDER_MODULES += ['seospider.spiders']\n{settings}"
        )
        return package.parent

    return start


@pytest.fixture
def project(start_project):
    return start_project("school", "ITEM_PIPELINES = {'school.pipelines.DropInternal': 300}")


@pytest.fixture
def library(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/filters.py").write_text(PIPELINE)
    return tmp_path / "lib"


@pytest.fixture
def is_filtered(found):
    return lambda: (len(found("intitle:通知")), found("内部资料")) == (1, [])


def setup_of(run):
    return json.loads(run("status", "--json").out)["setup"]


def test_cron_runs_a_projects_pipeline_and_subclass(
    project, scrapy, cron, site, found, is_filtered, folder, run
):
    first = scrapy("campus", f"-aseeds={site.url}", "-amax_pages=1", "-amark=麒麟", cwd=project)
    assert "Remembered for later crawls: project, spider" in first.stdout
    assert cron() == ""
    assert is_filtered()
    assert len(found("intitle:麒麟")) == 2
    assert paths_to_read(folder) == [project]
    status = json.loads(run("status", "--json").out)
    assert [one["spider"] for one in status["runs"]] == ["incremental", "campus"]


def test_cron_runs_a_projects_addon_but_writes_none_of_its_output(
    start_project, scrapy, cron, site, is_filtered, tmp_path
):
    feed = tmp_path / "pages.jsonl"
    settings = "ADDONS = {'school.pipelines.Addon': 0}\nLOG_LEVEL = 'INFO'\n"
    project = start_project("school", f"{settings}FEEDS = {{'{feed}': {{'format': 'jsonl'}}}}")
    scrapy("batch", f"-aseeds={site.url}", "-amax_pages=1", cwd=project)
    feed.unlink()
    assert (cron(), is_filtered(), feed.exists()) == ("", True, False)


def test_a_project_that_has_moved_stops_every_crawl_until_one_starts_from_it(
    project, scrapy, cron, cli, site, record, is_filtered
):
    scrapy("batch", f"-aseeds={site.url}", "-amax_pages=1", cwd=project)
    before, moved = record.read_bytes(), project.rename(project.with_name("moved"))
    message = cron(status=1)
    assert f"{project}/school/settings.py" in message
    assert "FORGET=project" in message
    assert cli.run("status", "--check", status=1).stderr == message
    assert (site.fetched, record.read_bytes()) == (["/"], before)
    scrapy("batch", "-amax_pages=1", cwd=moved)
    assert (cron(), is_filtered()) == ("", True)


def test_nothing_takes_the_place_of_remembered_code_unasked(
    project, start_project, scrapy, site, is_filtered, run
):
    scrapy("campus", f"-aseeds={site.url}", "-amax_pages=1", "-amark=甲", cwd=project)
    another = start_project("another", "")
    assert "FORGET=project" in scrapy("batch", cwd=another, status=1).stderr
    assert "FORGET=spider" in scrapy("other", cwd=project, status=1).stderr
    scrapy("hourly", '-sITEM_PIPELINES={"school.pipelines.Idle": 1}', cwd=project)
    assert is_filtered()
    scrapy("batch", "-sFORGET=all", cwd=another)
    assert setup_of(run) == {
        "project": f"{another}/another/settings.py",
        "PYTHONPATH": str(another),
    }


def test_components_and_their_settings_are_kept_and_one_off_settings_are_not(
    cli, cron, site, library, is_filtered, record, run, tmp_path, found
):
    one_off = {"LOG_LEVEL": "CRITICAL", "CLOSESPIDER_PAGECOUNT": 9, "READ_TIMEOUT": 20}
    one_off["FEEDS"] = json.dumps({str(tmp_path / "pages.json"): {"format": "json"}})
    kept = {"USER_AGENT": "campus", "DOWNLOAD_TIMEOUT": 300}
    settings = BY_OPTIONS | one_off | kept
    cli.crawl(site.url, max_pages=1, settings=settings, env={"PYTHONPATH": str(library)})
    assert (cron(), is_filtered()) == ("", True)
    assert {seen.headers["User-Agent"] for seen in site.seen} == {"campus"}
    assert setup_of(run).keys() == {"filters.DropInternal", "SECRET_WORD", "PYTHONPATH", *kept}
    assert "内部资料" not in run("status").out
    assert record.stat().st_mode & 0o777 == 0o600

    (library / "filters.py").unlink()
    assert "FORGET=filters.DropInternal" in cron(status=1)
    assert "does not remember" in cli.crawl(settings={"FORGET": "filter"}, status=1).stderr
    cli.crawl(spider="incremental", refresh="all", settings={"FORGET": "filters.DropInternal"})
    assert (cron(), len(found("内部资料"))) == ("", 1)


def test_a_clone_a_busy_crawl_and_a_wrong_one_leave_no_record(
    scrapy, cli, site, library, folder, record
):
    scrapy("batch", f"-aseeds={site.url}", cwd=ROOT)
    with FileLock(folder.path / "crawl.lock"):
        cli.crawl(settings=BY_OPTIONS, env={"PYTHONPATH": str(library)}, status=1)
    cli.crawl(settings=BY_OPTIONS, status=1)
    assert not record.exists()


def test_a_damaged_record_stops_the_crawl(cli, cron, site, record, run):
    cli.crawl(site.url, max_pages=1)
    record.write_text("{")
    assert "is damaged" in cron(status=1)
    assert "is damaged" in run("status").out
    assert site.fetched == ["/"]


@pytest.mark.parametrize("defined_in", ["a module", "the script"])
def test_a_crawl_from_python_is_remembered(python, cron, site, library, is_filtered, defined_in):
    script = f"""
        from scrapy.crawler import CrawlerProcess
        from seospider.spiders.batch import BatchSpider
        settings = {{"ITEM_PIPELINES": {{DropInternal: 1}}, "SECRET_WORD": "内部资料"}}
        process = CrawlerProcess(settings | {{"DOWNLOAD_DELAY": 0}})
        process.crawl(BatchSpider, seeds="{site.url}", max_pages=1)
        process.start()
    """
    head = "from filters import DropInternal" if defined_in == "a module" else PIPELINE
    (library / "main.py").write_text(head + dedent(script))
    python(library / "main.py", cwd="/")
    if defined_in == "a module":
        assert (cron(), is_filtered()) == ("", True)
    else:
        assert "Run the script that defines it" in cron(status=1)
        python(library / "main.py", cwd="/")
        assert len(site.fetched) == 2


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "SSL_CERT_DIR"])
def test_a_private_authority_stays_trusted(cli, cron, serve, tmp_path, folder, variable):
    authority, tls, trusted = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), tmp_path / "ca"
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    trusted.mkdir()
    authority.cert_pem.write_to_path(trusted / "ca.pem")
    subprocess.run(["openssl", "rehash", trusted], check=True)
    site, path = serve(pages(), tls=tls), "ca/ca.pem" if variable == "SSL_CERT_FILE" else "ca"
    cli.run(*cli.crawl_command(site.url, max_pages=1), env={variable: path}, cwd=tmp_path)
    assert (cron(), len(site.fetched), paths_to_read(folder)) == ("", 3, [tmp_path / path])
    assert json.loads(cli.run("inspect", "--live", "--json", site.url).stdout)["status"] == 200
    trusted.rename(tmp_path / "elsewhere")
    assert f"FORGET={variable}" in cron(status=1)


def test_a_proxy_that_has_worked_is_kept_and_its_password_is_never_shown(
    cli, cron, serve, site, folder, run
):
    direct = serve({"/": html("直连", prose(5))}, host="127.0.0.3")
    proxy, refusing = serve(pages(site.url), host="127.0.0.2"), serve({}, host="127.0.0.2")
    variables = {"all_proxy": proxy.origin.replace("//", "//me:s3cret@"), "no_proxy": "127.0.0.3"}
    said = cli.crawl(site.url, max_pages=1, env=variables).stdout
    run("submit", direct.url)
    said += cron() + run("status").out + run("cron").out + run("deploy").out
    assert (site.seen, direct.fetched) == ([], ["/"])
    assert f"{site.url}public" in proxy.fetched
    assert all(seen.headers["Proxy-Authorization"] for seen in proxy.seen)
    assert f"all_proxy={proxy.origin}" in said
    assert "s3cret" not in said + (folder.path / "crawl.log").read_text()

    before = setup_of(run)
    cli.start(*cli.crawl_command(f"{site.url}new"), env={"http_proxy": refusing.origin}).wait()
    assert (refusing.fetched, setup_of(run)) == ([f"{site.url}new"], before)
    cli.crawl(spider="incremental", refresh="all", settings={"FORGET": "proxy"})
    assert "/public" in site.fetched
    assert setup_of(run) == {}


@pytest.mark.parametrize("kept", ["https_proxy", "all_proxy"])
def test_a_proxy_variable_replaces_only_its_own_value(cli, serve, site, kept):
    first, second = (serve(pages(site.url), host="127.0.0.2") for _ in range(2))
    cli.crawl(site.url, env={kept: first.origin, "http_proxy": first.origin})
    for variables in ({"http_proxy": second.origin}, {"no_proxy": "localhost"}, {}):
        second.seen.clear()
        cli.crawl(spider="incremental", refresh="all", env=variables)
        assert (site.seen, site.url in second.fetched) == ([], True)
    assert read_setup(cli.folder).proxies == {
        kept.removesuffix("_proxy"): first.origin,
        "http": second.origin,
        "no": "localhost",
    }


def test_a_remembered_no_proxy_applies_to_a_new_proxy(cli, serve, site):
    proxy = serve({}, host="127.0.0.2")
    cli.crawl(site.url, env={"http_proxy": proxy.origin, "no_proxy": "127.0.0.1"})
    site.seen.clear()
    cli.crawl(spider="incremental", refresh="all", env={"http_proxy": proxy.origin})
    assert (proxy.seen, "/public" in site.fetched) == ([], True)


@pytest.mark.usefixtures("redis_server")
def test_workers_get_the_remembered_code_and_keep_no_record(
    cli, site, folder, found, is_filtered, tmp_path
):
    folder.path.mkdir()
    (folder.path / "filters.py").write_text(PIPELINE + SPIDERS)
    cli.start_worker()
    settings = BY_OPTIONS | {"SPIDER_MODULES": "filters"}
    cli.crawl(site.url, "campus", settings=settings, max_pages=1, mark="麒麟")
    cli.crawl(spider="incremental")
    assert (is_filtered(), len(found("intitle:麒麟"))) == (True, 2)
    assert list(tmp_path.rglob(SETUP_FILE)) == [folder.path / SETUP_FILE]
