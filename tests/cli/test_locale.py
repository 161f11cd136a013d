import os

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_chinese_arguments_work_under_an_ascii_locale(cli, tmp_path):
    data, pages = tmp_path / "数据", tmp_path / "页面.jsonl"
    pages.write_text('{"url": "a.cn", "title": "防火墙"}', "utf-8")
    cli.run("import", pages, "--data", data, env=ASCII)
    assert "1 result" in cli.run("search", "防火墙", "--data", data, env=ASCII).stdout


def test_an_argument_in_another_encoding_is_named_unless_it_is_a_file(cli, tmp_path):
    in_gbk = os.fsdecode("防火墙".encode("gbk"))
    (tmp_path / in_gbk).write_text('{"url": "a.cn", "title": "防火墙"}', "utf-8")
    cli.run("import", tmp_path / in_gbk)
    assert "is not valid UTF-8" in cli.run("search", in_gbk, status=1, env=ASCII).stderr
