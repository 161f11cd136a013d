"""PDFs that are written here, object by object."""

import pytest

from tests.pipelines.extract.samples import read

FONT = b"<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"


def stream(content, entries=b""):
    return b"<<%s/Length %d>>stream\n%s\nendstream" % (entries, len(content), content)


def pdf(*lines, title=b"", field=b""):
    text = b"BT /F 12 Tf 14 TL 50 700 Td %s ET" % b" ".join(b"(%s)'" % line for line in lines)
    form = b"/AcroForm<</Fields[6 0 R]/DR%s/DA(/F 12 Tf)>>" % FONT if field else b""
    objects = [
        b"<</Type/Catalog/Pages 2 0 R%s>>" % form,
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources%s/Contents 4 0 R%s>>"
        % (FONT, b"/Annots[6 0 R]" if field else b""),
        stream(text),
        b"<</Title(%s)>>" % title,
        b"<</Type/Annot/Subtype/Widget/FT/Tx/T(name)/V(Zhang Wei)/Rect[50 600 250 620]%s>>" % field,
        stream(b"BT /F 12 Tf 2 4 Td (Zhang Wei) Tj ET", b"/BBox[0 0 200 20]/Resources" + FONT),
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R/Info 5 0 R>>\n%%EOF"


@pytest.mark.parametrize(
    ("field", "is_shown"),
    [(b"/F 4/AP<</N 7 0 R>>", True), (b"/F 4", True), (b"/F 2/AP<</N 7 0 R>>", False)],
    ids=["drawn by its writer", "left to the viewer", "hidden"],
)
def test_a_form_is_read_as_it_is_shown(field, is_shown):
    assert read(pdf(b"Applicant", field=field)).text.count("Zhang Wei") == is_shown


@pytest.mark.parametrize(
    ("title", "written"), [("防汛工作通知 2024", "gbk"), ("Résumés à déposer", "latin-1")]
)
def test_a_title_is_read_in_the_encoding_that_it_was_written_in(title, written):
    assert read(pdf(b"Notice", title=title.encode(written))).title == title


def test_a_broken_word_keeps_its_hyphen_unless_the_page_has_it_whole():
    page = read(pdf(b"International places for self-", b"funded and inter-", b"national students."))
    assert page.text == "International places for self-funded and international students."
    assert page.aside == "selffunded"
