import pytest

from seospider.core.configuration import warn_of_misspellings
from tests.sites import tree


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("DOWNLOAD_DELEY", "DOWNLOAD_DELAY"),
        ("download_delay", "DOWNLOAD_DELAY"),
        ("ROBOTS_TXT_OBEY", "ROBOTSTXT_OBEY"),
        ("REDIS_URI", "REDIS_URL"),
        ("CLOSESPIDER_TIMOUT", "CLOSESPIDER_TIMEOUT"),
    ],
)
def test_a_misspelt_setting_gets_a_suggestion(capsys, typed, meant):
    warn_of_misspellings([typed])
    assert (
        f"{typed} is not a setting, and has no effect. Did you mean {meant}?"
        in capsys.readouterr().err
    )


def test_scrapys_settings_and_a_users_own_pass_in_silence(capsys):
    real = "LOG_FILE AUTOTHROTTLE_ENABLED CONCURRENT_REQUESTS_PER_IP REDIS_PARAMS IMAGES_STORE"
    warn_of_misspellings(f"{real} MONGO_URI MY_USER_AGENT DB_TIMEOUT SEEDS".split())
    assert capsys.readouterr().err == ""


def test_crawls_and_the_server_say_so_once_and_go_on(cli, serve, folder):
    folder.path.mkdir()
    (folder.path / "settings.toml").write_text("DOWNLOAD_DELEY = 0")
    said = cli.crawl(serve(tree(1)).url, settings={"USER_AGNET": "x"}).stderr.splitlines()
    assert [line.split()[-1] for line in said] == ["DOWNLOAD_DELAY?", "USER_AGENT?"]
    server = cli.start("serve", "--port", 0)
    assert "Serving" in server.stdout.readline()
    assert server.stderr.readline().strip() == said[0]
