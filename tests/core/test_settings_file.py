import pytest

from seospider.core.errors import InputError


@pytest.fixture
def read(folder):
    def settings(text):
        folder.path.mkdir()
        (folder.path / "settings.toml").write_text(text)
        return folder.settings()

    return settings


def test_a_key_with_dots_needs_no_quotes(read):
    assert read("ITEM_PIPELINES = { mine.Mine = 300 }\n[site_weights]\nwww.a.cn = 1") == {
        "ITEM_PIPELINES": {"mine.Mine": 300},
        "SITE_WEIGHTS": {"www.a.cn": 1},
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[SITE_WEIGHTS]\n"a.cn" = 1\nDOWNLOAD_DELAY = 5', "DOWNLOAD_DELAY stands below"),
        ('ITEM_PIPELINES = ["mine.Mine"]', "must be a table"),
    ],
)
def test_a_setting_that_would_be_lost_is_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
