"""Sites that can be edited, and broken in every way that real ones break."""

import random
import uuid
from dataclasses import dataclass, field

from tests.sites import Reply, html, prose, redirect

NOINDEX = '<meta name="robots" content="noindex">'
CAPTCHA = "<title>提示</title><p>请输入验证码</p><form><img src=c><input name=code></form>"
LOGIN = "<title>用户登录</title><form action=/do>账号<input name=u>密码<input type=password></form>"
EIGHT_LINKS = [(f"/help/{n}", prose(n, 1)[:10]) for n in range(8)]

# A site's response at every address, robots.txt included. None refuses the connection.
OUTAGES = {
    "refused": None,
    "403": lambda site, request: Reply(status=403),
    "404": lambda site, request: Reply(status=404),
    "412": lambda site, request: Reply(status=412),
    "500": lambda site, request: Reply(status=500),
    "503": lambda site, request: Reply(status=503),
    "blank": lambda site, request: "",
    "holiday": lambda site, request: html("公告", "假期期间本站休息。"),
    "links": lambda site, request: html("网站维护中", "网站维护中", EIGHT_LINKS),
    "long": lambda site, request: html("告全体师生书", prose("long", 100)),
    "noindex": lambda site, request: html("公告", "我们很快回来。", head=NOINDEX),
    "echo": lambda site, request: html("抱歉", f"无法处理 {request.path}，编号 {uuid.uuid4()}"),
    "home": lambda site, request: site.page("/"),
    "captcha": lambda site, request: CAPTCHA,
    "login": lambda site, request: LOGIN,
    "script": lambda site, request: f"<script>location.href = '/off?from={request.path}'</script>",
    "302": lambda site, request: CAPTCHA if request.path == "/c" else redirect("/c", 302),
    "elsewhere": lambda site, request: redirect(f"http://notice.cn{request.path}"),
}


@dataclass
class Article:
    title: str
    text: str
    column: int | None  # None if no list links to it
    head: str = ""
    footer: str = ""
    links: list = field(default_factory=list)
    instead: Reply | str | None = None  # what is served in its place


class EditableSite:
    """A home page, three list pages, their articles, a sitemap and a robots.txt."""

    def __init__(self, origin, count):
        self.origin, self.chance = origin, random.Random(origin)
        self.articles, self.sitemap, self.forbidden = {}, set(), set()
        self.hotline, self.outage, self.allowance = 100, "", 0
        self.home_redirect, self.glitch, self.glitching = None, "", set()
        for _ in range(count):
            self.publish()

    def publish(self):
        number = len(self.articles)
        path, name = f"/c{number % 3}/{number}.html", f"{self.origin[7]}文{number}号"
        self.articles[path] = Article(name, prose(name, 5), number % 3)
        return path

    def is_down(self):
        return self.outage == "refused"

    def __call__(self, request):
        if self.outage and self.allowance <= 0:
            return OUTAGES[self.outage](self, request)
        if request.path in self.glitching:
            return OUTAGES[self.glitch](self, request)
        self.allowance -= 1
        return self.page(request.path)

    def page(self, path):
        footer = f"<p>服务热线{self.hotline}<form action=/search></form>"
        if path == "/robots.txt":
            return "User-agent: *\n" + "".join(f"Disallow: {p}\n" for p in sorted(self.forbidden))
        if path == "/sitemap.xml":
            entries = (f"<url><loc>{self.origin}{p}</loc></url>" for p in sorted(self.sitemap))
            return f"<urlset>{''.join(entries)}</urlset>"
        if path == "/":
            columns = [(f"/c{n}/", f"栏目{n}") for n in range(3)]
            return self.home_redirect or html(self.origin, links=columns, footer=footer)
        if path in ("/c0/", "/c1/", "/c2/"):
            listed = (
                f'<li><a href="{address}">关于{article.title}的有关通知</a>'
                for address, article in self.articles.items()
                if article.column == int(path[2])
            )
            return f"<title>栏目{path[2]}</title><h1>栏目{path[2]}</h1><ul>{''.join(listed)}</ul>"
        if (article := self.articles.get(path)) is None:
            return None
        links = [("/", "首页"), *article.links]
        return article.instead or html(
            article.title, article.text, links, article.head, footer + article.footer
        )
