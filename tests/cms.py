"""A small site in the markup of each of the four common content management systems.

Each has a column of notices on three pages. The first notices have attachments, or are one.
"""

from collections.abc import Callable
from dataclasses import dataclass

from tests.pipelines.extract.samples import sample, zipped
from tests.sites import Reply, prose

PER_PAGE, PAGES = 6, 3
NUMBERS = range(PER_PAGE * PAGES)
# By the number of its notice: a file's extension, its name and its bytes. The first is embedded.
FILES = {
    0: ("pdf", "", sample("notice.pdf")),
    1: ("docx", "麒麟项目申报表", sample("notice.docx")),
    2: ("zip", "凤凰计划材料包", zipped({"填表说明.txt": prose("zip")})),
    3: ("rar", "青鸾杯参赛模板", b"Rar!\x1a\x07\x00" + bytes(100_000)),
}


def title(n):
    return f"关于做好第{n + 1}期{'甲乙丙丁戊己'[n % 6]}类专项工作的通知"


def day(n):
    return f"2024-05-{28 - n:02}"


def rows(page):
    return NUMBERS[page * PER_PAGE : (page + 1) * PER_PAGE]


@dataclass
class Cms:
    article_path: Callable
    file_path: Callable
    player: str
    attachment: str
    article: str
    lists: Callable  # gives the pages of the column by their paths, the first one first

    def site(self):
        lists = self.lists(self.article_path)
        menu = f'<a href="/">首页</a> <a href="{next(iter(lists))}">通知公告</a>'
        frame = (
            "<html><head><title>{}</title></head><body>"
            f'<div class="nav">{menu}</div>{{}}'
            '<div class="footer">版权所有 示例单位</div></body></html>'
        )
        pages = {"/": frame.format("示例单位", "")}
        for path, body in lists.items():
            pages[path] = body if isinstance(body, Reply) else frame.format("通知公告", body)
        for n in NUMBERS:
            body, attachment = f"<p>{prose(self.article_path(n))}</p>", ""
            if n in FILES:
                extension, name, content = FILES[n]
                path = self.file_path(n, extension)
                pages[path] = Reply(content, headers={"Content-Type": "application/octet-stream"})
                if name:
                    href = path.replace("&", "&amp;")
                    attachment = self.attachment.format(href=href, name=f"{name}.{extension}")
                else:
                    body = self.player.format(path)
            text = self.article.format(title=title(n), day=day(n), body=body, files=attachment)
            pages[self.article_path(n)] = frame.format(title(n), text)
        return pages


def vsb_lists(path_of):
    """Pages are numbered from the oldest, so the second has the highest number."""
    paths = ["/tzgg.htm", *(f"/tzgg/{n}.htm" for n in range(PAGES - 1, 0, -1))]
    for page, path in enumerate(paths):
        items = "".join(
            f'<li id="line_u8_{n}"><a href="{path_of(n)}">{title(n)}</a><i>{day(n)}</i></li>'
            for n in rows(page)
        )
        onward = (
            f'<span class="p_next p_fun"><a href="{paths[page + 1]}">下页</a></span>'
            if paths[page + 1 :]
            else '<span class="p_next_d p_fun_d">下页</span>'
        )
        pager = f'<span class="p_t">共{len(NUMBERS)}条</span> <span>{page + 1}/{PAGES}</span>'
        yield path, f'<ul>{items}</ul><div class="pb_sys_common">{pager}{onward}</div>'


def sudy_lists(path_of):
    for page in range(PAGES):
        items = "".join(
            f'<li class="news n{n}"><span class="news_title"><a href="{path_of(n)}">{title(n)}</a>'
            f'</span><span class="news_meta">{day(n)}</span></li>'
            for n in rows(page)
        )
        onward = f"/tzgg/list{page + 2}.htm" if page + 1 < PAGES else "javascript:void(0);"
        yield (
            f"/tzgg/list{page + 1 if page else ''}.htm",
            f'<div id="wp_news_w6"><ul class="news_list">{items}</ul></div><ul class="wp_paging">'
            f'<li>每页&nbsp;<em class="per_count">{PER_PAGE}</em>&nbsp;记录&nbsp;总共&nbsp;'
            f'<em class="all_count">{len(NUMBERS)}</em>&nbsp;记录</li>'
            f'<li><a class="next" href="{onward}"><span>下一页&gt;&gt;</span></a></li>'
            f'<li>页码&nbsp;<em>{page + 1}</em>/<em class="all_pages">{PAGES}</em></li></ul>',
        )


def trs_lists(path_of):
    for page in range(PAGES):
        items = "".join(
            f'<li><a href=".{path_of(n).removeprefix("/tzgg")}">{title(n)}</a>'
            f"<span>{day(n)}</span></li>"
            for n in rows(page)
        )
        yield (
            f"/tzgg/index_{page}.html" if page else "/tzgg/",
            f"""<ul class="list">{items}</ul><div class="page"><script>
            var currentPage = {page};
            var nextPage = currentPage + 1
            var countPage = {PAGES}
            document.write("共" + countPage + "页");
            if (countPage > 1 && currentPage != countPage - 1)
                document.write("<a href=\\"index" + "_" + nextPage + "." + "html\\">下一页</a>");
            </script></div>""",
        )


def hanweb_lists(path_of):
    proxy = "/module/web/jpage/dataproxy.jsp?page={}&webid=1&path=/&columnid=12&unitid=34"

    def datastore(page):
        records = "".join(
            f"<record><![CDATA[<li><a href='{path_of(n)}' title='{title(n)}'>{title(n)}</a>"
            f"<span>{day(n)}</span></li>]]></record>"
            for n in rows(page)
        )
        return (
            f"<datastore><totalrecord>{len(NUMBERS)}</totalrecord><nextgroup><![CDATA["
            f'<a href="{proxy.format(page + 2)}"></a>]]></nextgroup>'
            f"<recordset>{records}</recordset></datastore>"
        )

    yield (
        "/col/col12/index.html",
        f'<div id="34"><script type="text/xml">{datastore(0)}</script></div>'
        f"<script>var param_34 = {{col:1,columnid:12}}; $('#34').jpage({{dataStore:null,"
        f"perPage:{PER_PAGE},totalRecord:{len(NUMBERS)},ajaxParam:param_34}});</script>",
    )
    for page in range(1, PAGES + 1):
        yield proxy.format(page + 1), Reply(datastore(page), headers={"Content-Type": "text/xml"})


SYSTEMS = {
    "博达": Cms(
        lambda n: f"/info/1011/{2000 + n}.htm",
        lambda n, kind: (
            f"/system/_content/download.jsp?urltype=news.DownloadAttachUrl&owner=1&wbfileid={n}"
            if n
            else f"/virtual_attach_file.vsb?afc=Abc&oid=1&e=.{kind}"
        ),
        '<p><script>var vsb_pdf_image_data = []; showVsbpdfIframe("{}","100%","600","0","",'
        "vsb_pdf_image_data);</script></p>",
        '<ul><li>附件【<a href="{href}">{name}</a>】已下载<span id="nattach1"></span>次</li></ul>',
        '<form name="_newscontent_fromname"><h2>{title}</h2><div>发布时间：{day} 点击：</div>'
        '<div id="vsb_content"><div class="v_news_content">{body}</div></div>{files}</form>',
        lambda path_of: dict(vsb_lists(path_of)),
    ),
    "苏迪": Cms(
        lambda n: f"/2024/05{28 - n:02}/c123a{4000 + n}/page.htm",
        lambda n, kind: f"/_upload/article/files/0a/1b/{n:08x}.{kind}",
        '<div class="wp_pdf_player" pdfsrc="{}" sudyfile-attr="{{}}"></div>',
        '<p><img src="/_ueditor/themes/default/images/icon_doc.gif">'
        '<a href="{href}">{name}</a></p>',
        '<div class="article"><h1 class="arti_title">{title}</h1><p class="arti_metas">'
        '<span class="arti_update">发布时间：{day}</span></p>'
        '<div class="wp_articlecontent">{body}{files}</div></div>',
        lambda path_of: dict(sudy_lists(path_of)),
    ),
    "TRS": Cms(
        lambda n: f"/tzgg/202405/t202405{28 - n:02}_{600 + n}.html",
        lambda n, kind: f"/tzgg/202405/P0202405{n:013}.{kind}",
        '<iframe src="/pdfjs/web/viewer.html?file={}"></iframe>',
        """<script>var file = '<a href="{href}">{name}</a>';
        if (file != '') document.write('附件：' + file);</script>""",
        '<h1>{title}</h1><div class="info">发布日期：{day}</div>'
        '<div class="TRS_Editor">{body}</div>{files}',
        lambda path_of: dict(trs_lists(path_of)),
    ),
    "大汉": Cms(
        lambda n: f"/art/2024/5/{28 - n}/art_12_{800 + n}.html",
        lambda n, kind: f"/module/download/downfile.jsp?classid=0&filename={n:032x}.{kind}",
        '<embed type="application/pdf" src="{}">',
        '<p><a href="{href}"><img src="/module/jslib/icons/word.png">{name}</a></p>',
        '<table><tr><td class="title">{title}</td></tr><tr><td>发布日期：{day}</td></tr></table>'
        '<div id="zoom"><meta name="ContentStart">{body}{files}<meta name="ContentEnd"></div>',
        lambda path_of: dict(hanweb_lists(path_of)),
    ),
}
