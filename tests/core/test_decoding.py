import pytest

from seospider.core.decoding import decode
from tests.sites import html


@pytest.mark.parametrize("host", ["10.0.0.1", "10.0.0.1:8080", "[fd00::1]"])
def test_unlabelled_gbk_with_damaged_bytes_is_read_on_a_numeric_host(host):
    body = html("通知").encode("gbk").replace("，".encode("gbk"), b"\xa3 ", 2)
    assert "<title>通知</title>" in decode(body, None, f"http://{host}/")[1]


@pytest.mark.parametrize("ending", [b"<meta", b"<META"])
def test_a_body_that_ends_inside_a_meta_tag_is_read(ending):
    assert decode("通知".encode() + ending, None, "http://a.cn/")[1].startswith("通知")
