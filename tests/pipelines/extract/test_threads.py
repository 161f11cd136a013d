"""Threads in the markup of common forum programs, at an address that does not say "forum"."""

import pytest

from seospider import extract

URL = "http://example.com/t/42"
TITLE = "Why does my bread sink in the middle"
QUESTION = [
    "Every loaf rises well, and then it sinks as soon as it goes into the oven.",
    "I use fresh yeast, strong flour and warm water. What am I doing wrong?",
]
REPLIES = [
    ["It has risen for too long. Bake it twenty minutes sooner, and it will keep its shape."],
    ["Same here"],
    ["我也遇到过，少放一点水就好了。"],
    ["顶"],
    ["Check the oven with a thermometer, as mine runs cold.", "A stone helps, too."],
    ["Thanks!"],
]
SIGNATURE = "Baking since the old mill closed, and still learning. Ask me about rye, if you dare."
STORY = [
    f"On day {n} of the fair, the town's bakers sold all that they had, and went home for more."
    for n in range(6)
]
PROGRAMS = {
    "discuz": """<div id="post_{n}"><table class="plhin"><tr><td class="pls"><div class="authi">
        {who}</div><p>中级会员, 积分 31{n}, 距离下一级还需 18{n} 积分</p></td><td class="plc">
        <div class="pi"><div class="authi"><em>发表于 2024-3-5 10:0{n}</em></div></div>
        <div class="pct"><div class="pcb"><div class="t_fsz"><table><tr>
        <td class="t_f" id="postmessage_{n}">{body}</td></tr></table></div></div></div></td></tr>
        <tr><td class="plc plm"><div class="sign">{sign}</div></td></tr></table></div>""",
    "phpbb": """<div id="p{n}" class="post has-profile bg{odd}"><div class="inner">
        <dl class="postprofile"><dt>{who}</dt><dd>Posts: 1{n}</dd></dl><div class="postbody">
        <div id="post_content{n}"><h3><a href="#p{n}">Re: Bread</a></h3>
        <p class="author">by {who} » Tue Mar 05, 2024 10:0{n} am</p>
        <div class="content">{body}</div><div class="signature">{sign}</div></div></div></div>
        </div>""",
    "vbulletin3": """<table class="tborder" id="post{n}"><tr><td class="thead">03-05-2024, 10:0{n}
        AM</td></tr><tr><td class="alt2"><div>{who}</div><div class="smallfont">Posts: 1{n}</div>
        </td><td class="alt1" id="td_post_{n}"><div class="smallfont">Re: Bread</div><hr>
        <div id="post_message_{n}">{body}</div><div>__________<br>{sign}</div></td></tr></table>""",
    "vbulletin4": """<li class="postbitlegacy postcontainer"><div class="posthead">03-05-2024,
        10:0{n} AM</div><div class="postdetails"><div class="userinfo">{who}</div>
        <div class="postbody"><div class="postrow"><div class="content"><div id="post_message_{n}">
        <blockquote class="postcontent restore">{body}</blockquote></div></div></div>
        <blockquote class="signature restore">{sign}</blockquote></div></div></li>""",
    "xenforo": """<article class="message message--post"><div class="message-inner">
        <div class="message-cell message-cell--user"><h4>{who}</h4><h5>Active member</h5></div>
        <div class="message-cell message-cell--main"><header class="message-attribution">
        <time>Tuesday</time></header><div class="message-content">
        <article class="message-body js-selectToQuote"><div class="bbWrapper">{body}</div></article>
        <aside class="message-signature"><div class="bbWrapper">{sign}</div></aside></div></div>
        </div></article>""",
    "invision": """<article class="cPost ipsComment"><aside class="ipsComment_author">{who}</aside>
        <div class="ipsColumn"><div class="ipsComment_content"><div class="ipsComment_meta">Posted
        March 5</div><div class="cPost_contentWrap"><div class="ipsType_normal ipsType_richText"
        data-role="commentContent">{body}</div><div data-role="memberSignature">
        <div class="ipsType_light">{sign}</div></div></div></div></div></article>""",
    "discourse": """<div id="post_{n}" class="topic-body crawler-post">
        <div class="crawler-post-meta">{who} <time>March 5, 2024, 10:0{n}am</time></div>
        <div class="post" itemprop="text">{body}</div>
        <div itemprop="interactionStatistic"><span class="post-likes">{n} Likes</span></div>
        </div>""",
    "mybb": """<div class="post"><div class="post_author">{who}</div><div class="post_content">
        <div class="post_head">03-05-2024, 10:0{n} AM</div>
        <div class="post_body scaleimages" id="pid_{n}">{body}</div>
        <div class="signature scaleimages">{sign}</div></div></div>""",
    "smf": """<div class="windowbg{odd}"><div class="post_wrapper"><div class="poster">
        <h4>{who}</h4><ul><li>Full Member</li></ul></div><div class="postarea"><div class="keyinfo">
        Reply #{n} on: March 05, 2024, 10:0{n}:00 AM</div><div class="post">
        <div class="inner" id="msg_{n}">{body}</div></div></div><div class="moderatorbar">
        <div class="signature">{sign}</div></div></div></div>""",
    "stackexchange": """<div class="post-layout"><div class="votecell"><div>{n}</div>
        <div class="s-popover">Show activity on this post.</div></div><div class="answercell">
        <div class="s-prose js-post-body" itemprop="text">{body}</div>
        <div class="post-signature">answered Mar 5 at 10:0{n} {who}</div></div>
        <ul class="comments-list"><li class="comment">{sign}</li></ul></div>""",
}
UNKNOWN = {
    "varied classes": """<div class="row"><div>{who}</div><div>2024-03-05 10:0{n}</div>
        <div class="shade-{odd} said">{body}</div></div>""",
    "time below": """<div class="row"><div class="said">{body}</div>
        <div>{who} wrote this on Tuesday, 5 March 2024.</div></div>""",
    "no wrappers": """<div class="by">{who} 2024-03-05 10:0{n}</div>
        <div class="said">{body}</div>""",
    "unnamed signatures": """<div class="row"><div>{who} 3 days ago</div>
        <div class="said">{body}</div><div class="motto">{sign}</div></div>""",
}
COMMENT = """<div class="comment"><div>{who}</div><div>2024-03-05 10:0{n}</div>
    <div class="said">{body}</div></div>"""


def posts(template, bodies):
    return "".join(
        template.format(
            n=n,
            odd=n % 2 + 1,
            who=f'<a href="/u/{n}">baker{n}</a>',
            body="<br>".join(body),
            sign="" if n % 2 else SIGNATURE,
        )
        for n, body in enumerate(bodies)
    )


def page(main, head=""):
    return f"""<html><head><title>{TITLE} - Crumbs</title>{head}</head><body>
        <nav><a href="/">Home</a> <a href="/new">What is new</a></nav>
        <div id="main"><h1>{TITLE}</h1>{main}</div>
        <div>You must sign in, or join us, before you can reply.</div></body></html>"""


def lines_of(bodies):
    return [line for body in bodies for line in body]


@pytest.mark.parametrize("replies", [0, 1, 6])
@pytest.mark.parametrize("program", PROGRAMS)
def test_a_thread_is_the_bodies_of_its_posts(program, replies):
    bodies = [QUESTION, *REPLIES[:replies]]
    assert extract(page(posts(PROGRAMS[program], bodies)), URL).text.split("\n") == lines_of(bodies)


@pytest.mark.parametrize("replies", [1, 6])
@pytest.mark.parametrize("markup", UNKNOWN)
def test_posts_are_found_in_unknown_markup(markup, replies):
    bodies = [QUESTION, *REPLIES[:replies]]
    assert extract(page(posts(UNKNOWN[markup], bodies)), URL).text.split("\n") == lines_of(bodies)


@pytest.mark.parametrize("program", PROGRAMS)
def test_quotes_links_and_repeated_replies_belong_to_their_posts(program):
    quoting = [f"<blockquote>{QUESTION[1]}</blockquote>Nothing much."]
    bodies = [QUESTION, quoting, *[["谢谢分享"]] * 3, ['<a href="/rye">My rye recipe</a>']]
    text = extract(page(posts(PROGRAMS[program], bodies)), URL).text
    said = [*QUESTION, QUESTION[1], "Nothing much.", *["谢谢分享"] * 3, "My rye recipe"]
    assert text.split("\n") == said


def test_a_page_of_short_replies_over_a_pager_is_no_list():
    bodies = [["有人试过吗？"], ["顶"], ["同问"], ["试过，可以。"]]
    pager = '<div>共 40 条 <a href="?p=1">上一页</a> <a href="?p=3">下一页</a></div>'
    found = extract(page(posts(PROGRAMS["discuz"], bodies) + pager), URL)
    assert (found.page_type, found.text.split("\n")) == ("content", lines_of(bodies))


@pytest.mark.parametrize(
    ("head", "scope"),
    [
        ('<script type="application/ld+json">{"@type": "DiscussionForumPosting"}</script>', ""),
        ("", 'itemscope itemtype="https://schema.org/QAPage"'),
    ],
)
def test_comments_are_replies_where_the_page_says_it_is_a_discussion(head, scope):
    main = f'<div {scope}><div class="said">{"<br>".join(STORY)}</div>{posts(COMMENT, REPLIES)}'
    assert extract(page(main, head), URL).text.split("\n") == STORY + lines_of(REPLIES)


@pytest.mark.parametrize("comment", [COMMENT, *PROGRAMS.values()], ids=["plain", *PROGRAMS])
def test_an_article_leaves_out_its_comments(comment):
    comments = f'<div id="comments">{posts(comment, REPLIES * 3)}</div>'
    main = f'<div class="said">{"<br>".join(STORY)}</div>{comments}'
    head = '<meta name="generator" content="Discuz! X3.4">'  # which also publishes articles
    assert extract(page(main, head), URL).text.split("\n") == STORY


def test_dated_headings_stay_in_an_article():
    days = [(f"2024年3月{n + 1}日", text) for n, text in enumerate(STORY)]
    main = "".join(f'<h2>{day}</h2><div class="text">{text}</div>' for day, text in days)
    assert extract(page(main), URL).text.split("\n") == lines_of(days)


def test_a_dated_list_of_talks_is_no_thread():
    titles = ["酵母的一生", "面粉、水和盐", "烤箱简史", "黑麦入门", "法棍的由来"]
    talk = '<div><div class="name">{}</div><div>王老师 2024-03-05 10:00</div></div>'
    main = f"<h1>讲座</h1><div>{''.join(map(talk.format, titles))}</div>"
    assert "王老师" in extract(main, URL).text
