import pytest

from tests.numbers import ID

KEY = "k-1234"
LOANS, GRANTS, SECRET = "http://lib.a.cn/loans", "http://xg.a.cn/grants", "http://oa.a.cn/1"


@pytest.fixture
def pages(folder, imported):
    imported(
        {
            "url": LOANS,
            "title": "借阅须知",
            "text": "本科生最多可借45册。",
            "published": "2024-03-05",
        },
        {
            "url": GRANTS,
            "title": "本科生补助公示",
            "text": f"本科生张三，身份证号{ID}，补助500元。",
            "published": "2021-01-01",
            "fields": {"批次": "3"},
        },
        {"url": SECRET, "title": "内部纪要", "text": "本科生的绝密安排。"},
    )
    folder.sites_file.write_text('["oa.a.cn"]\ninternal = true')
    folder.settings_file.write_text(f'API_KEYS = ["{KEY}"]\n')
