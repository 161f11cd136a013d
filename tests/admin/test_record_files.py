"""A table as offices save it gives the same records as clean JSON."""

from datetime import date

import pytest
from openpyxl import Workbook

from seospider import InputError, Inspector, import_records

HEADER = ["网址", "姓名", "部门", "电话", "发布日期"]
ROWS = [
    ["http://a.cn/1", "张三", "物理学院", "13800138000", "2024/3/5"],
    ["http://a.cn/2", "李四", "物理学院", "022-2350, 8001", "2024/3/6"],
]
EXPECTED = [
    (url, name, {"部门": department, "电话": phone}, f"2024-03-0{day[-1]}T00:00:00")
    for url, name, department, phone, day in ROWS
]


@pytest.fixture
def load(folder, tmp_path):
    def records(content):
        path = tmp_path / "staff"
        content.save(path) if isinstance(content, Workbook) else path.write_bytes(content)
        import_records(path, folder.path, source="staff", replace=True)
        pages = Inspector(folder.path).pages()
        return [(one["url"], one["title"], one["fields"], one["published"]) for one in pages]

    return records


def table(delimiter=",", header=HEADER, rows=ROWS, end="\r\n"):
    lines = ([f'"{cell}"' if "," in cell else cell for cell in row] for row in (header, *rows))
    return "".join(delimiter.join(cells) + end for cells in lines)


@pytest.mark.parametrize(
    "content",
    [
        table().encode("utf-8-sig"),
        table().encode("gbk"),
        table("\t").encode("utf-16"),
        f"sep=;\n{table(';')}".encode(),
        table(", ", end="\r").encode(),
        f"教职工名录,,,,\n\n{table(end=',,' + chr(10))},,,,\n".encode(),
        table(header=[" URL ", "姓　名*", *HEADER[2:]]).encode(),
        table(rows=[[*ROWS[0][:3], '="13800138000"', ROWS[0][4]], HEADER, ROWS[1]]).encode(),
    ],
)
def test_csv(load, content):
    assert load(content) == EXPECTED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (table().replace('"', ""), "line 3: '2024/3/6' stands in a column that has no name"),
        (table().replace('8001"', "8001"), "line 3: a quotation mark"),
        (table().replace("13800138000", "1.38E+10"), "line 2: a spreadsheet has rounded 电话"),
        (table(header=["地址", *HEADER[1:]]), "one must be url or 网址"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_cause(load, content, cause):
    with pytest.raises(InputError, match=cause.replace("+", r"\+")):
        load(content.encode())


def workbook():
    book = Workbook()
    book.active.append(["本表每学期更新"])
    sheet = book.create_sheet("名录")
    sheet.append(["教职工名录"])
    sheet.merge_cells("A1:F1")
    sheet.append([*HEADER, "工资"])
    sheet.append([*ROWS[0][:3], 13800138000, date(2024, 3, 5), 9000])
    sheet.append(["个人主页", "李四", None, ROWS[1][3], "2024年3月6日", 8000])
    sheet["A4"].hyperlink = ROWS[1][0]
    sheet.merge_cells("C3:C4")
    sheet.column_dimensions["F"].hidden = True
    return book


def test_a_workbook_is_read_as_it_is_seen(load):
    assert load(workbook()) == EXPECTED


def test_rows_that_a_filter_hides_are_not_taken_for_deleted(load):
    book = workbook()
    book["名录"].row_dimensions[3].hidden = True
    with pytest.raises(InputError, match="row 3 of 名录 is hidden"):
        load(book)


@pytest.mark.parametrize("start", [b"PK\3\4", b"\xd0\xcf\x11\xe0"])
def test_a_damaged_or_older_workbook_is_named(load, start):
    with pytest.raises(InputError, match="xlsx"):
        load(start + b"\0" * 100)


def test_a_hidden_column_still_says_who_sees_a_record_and_whether_it_has_gone(folder, load):
    book = Workbook()
    for row in (
        ["url", "title", "可见范围", "删除"],
        ["a.cn/1", "甲", "校内"],
        ["a.cn/2", "乙", "", "是"],
    ):
        book.active.append(row)
    book.active.column_dimensions.group("C", "D", hidden=True)
    assert [title for _, title, *_ in load(book)] == ["甲"]
    assert [*Inspector(folder.path).pages(public=True)] == []


def test_a_sheet_of_records_is_never_passed_over(load):
    book = workbook()
    other = book.create_sheet("化学学院")
    other.append(["姓名", "主页地址"])
    with pytest.raises(InputError, match="化学学院 has no column of addresses"):
        load(book)
    other["B1"], other.sheet_state = "网址", "hidden"
    with pytest.raises(InputError, match="化学学院 is hidden"):
        load(book)


@pytest.mark.parametrize("row", ["a.cn/1,甲,interal", "a.cn/1,,", "N/A,甲,", "无.,甲,"])
def test_a_row_that_cannot_be_meant_is_refused(folder, tmp_path, row):
    (path := tmp_path / "a.csv").write_text(f"url,title,audience\n{row}")
    done = import_records(path, folder.path)
    assert (done.added, len(done.problems)) == (0, 1)


def test_a_directory_names_its_people_whichever_columns_they_fill(load):
    rows = "网址,个人主页,name,title\n,http://a.cn/1,张三,教授\nhttp://a.cn/2,NULL,李四,\\N"
    assert [record[:3] for record in load(rows.encode())] == [
        ("http://a.cn/1", "张三", {"title": "教授"}),
        ("http://a.cn/2", "李四", {}),
    ]
