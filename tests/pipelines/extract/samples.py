"""Files to read. Those in files/ were written for these tests, and saved by LibreOffice 7.4."""

import gzip
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from seospider.pipelines.extract import reading

URL = "http://example.com/download.jsp?id=7"
PARAGRAPH = (
    "各区县要在汛期到来之前完成水库、堤防和排水管网的安全检查，发现隐患的应当立即整改，"
    "并且在五月底以前把检查结果和整改情况书面报送市防汛抗旱指挥部办公室。"
)
NOTICE = ["一、总体要求", PARAGRAPH, "联系人：王镕", "青山水库 1200"]
TABLE = ["table", "水库 库容 检查日期 电话 比例", "青山水库 1200 2024-03-05 13800138000 12.50%"]
SLIDES = ["防汛演练", "转移群众三百人", "物资清点"]
PNG = b"\x89PNG\r\n\x1a\n\0\0"
OPENXML = "http://schemas.openxmlformats.org"


def sample(name):
    body = (Path(__file__).parent / "files" / name).read_bytes()
    return gzip.decompress(body) if name.endswith(".gz") else body


def read(body, label="text/html", url=URL):
    return reading.read(body, url, label)


def lines(body):
    return read(body).text.split("\n")


def zipped(parts, method=ZIP_DEFLATED):
    packed = BytesIO()
    with ZipFile(packed, "w", method) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return packed.getvalue()


def unzipped(body):
    archive = ZipFile(BytesIO(body))
    return {name: archive.read(name) for name in archive.namelist()}


def edited(name, part, old, new):
    parts = unzipped(sample(name))
    assert old in parts[part]
    return zipped(parts | {part: parts[part].replace(old, new)})


def relationships(targets):
    """A .rels part, in which each type has one target, and is also its id."""
    links = "".join(
        f'<Relationship Id="{kind}" Target="{target}"'
        f' Type="{OPENXML}/officeDocument/2006/relationships/{kind}"/>'
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="{OPENXML}/package/2006/relationships">{links}</Relationships>'


def office_parts(main, content, **related):
    """The parts of an Office file. `related` is the content of other parts, by their type."""
    folder, name = main.split("/")
    return {
        "[Content_Types].xml": "<Types/>",
        "_rels/.rels": relationships({"officeDocument": main}),
        main: content,
        f"{folder}/_rels/{name}.rels": relationships({kind: f"{kind}.xml" for kind in related}),
        **{f"{folder}/{kind}.xml": part for kind, part in related.items()},
    }
