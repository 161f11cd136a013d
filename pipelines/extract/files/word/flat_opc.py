"""Flat OPC, which Word calls "Word XML Document": the parts of a .docx in one XML file."""

from base64 import b64decode
from io import BytesIO
from zipfile import ZipFile

from lxml import etree

from seospider.pipelines.extract.files.xml import Element, attribute


def zipped(root: Element) -> bytes:
    """The same parts as an ordinary Office file."""
    body = BytesIO()
    with ZipFile(body, "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        for part in root.iterfind("{*}part"):
            xml = part.find("{*}xmlData/*")
            if xml is None:
                content = b64decode(part.findtext("{*}binaryData") or "")
            else:
                content = etree.tostring(xml, encoding="utf-8")
            archive.writestr(attribute(part, "name").lstrip("/"), content)
    return body.getvalue()
