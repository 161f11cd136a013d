"""Everything that the pages say, in Simplified Chinese and English."""

from flask import g, request

LANGUAGES = {"zh": "zh-CN", "en": "en"}  # with their tags, in the order of each pair below
PHRASES = {
    "name": ("站内搜索", "Site search"),
    "search": ("搜索", "Search"),
    "placeholder": ("输入关键词或拼音", "Type words or pinyin"),
    "completions": ("搜索建议", "Suggestions"),
    "skip": ("跳到正文", "Skip to content"),
    "main_site": ("返回主站", "Main site"),
    "other_language": ("English", "中文"),
    "tools": ("辅助功能", "Display and language"),
    "large": ("适老模式", "Large type"),
    "usual_size": ("退出适老模式", "Usual type"),
    "whole_group": ("搜索全部站点", "Search all sites"),
    "within": ("在{name}中搜索", "Search {name}"),
    "apply_sites": ("搜索所选站点", "Search the chosen sites"),
    "hot": ("热门搜索", "Popular searches"),
    "related": ("相关搜索", "Related searches"),
    "try": ("您可以试试", "You could try"),
    "browsing": ("浏览", "Browse"),
    "advanced": ("高级搜索", "Advanced search"),
    "advanced_words": ("关键词", "Words"),
    "advanced_all": ("包含全部词语", "All of these words"),
    "advanced_phrase": ("包含完整词句", "This exact phrase"),
    "advanced_any": ("包含任一词语", "Any of these words"),
    "advanced_none": ("不包含词语", "None of these words"),
    "advanced_hint": ("多个词语请用空格分开。", "Put spaces between words."),
    "advanced_where": ("出现位置", "Where"),
    "anywhere": ("全文", "Anywhere"),
    "in_title": ("标题", "In the title"),
    "advanced_scope": ("范围", "Scope"),
    "advanced_site": ("站点", "Site"),
    "advanced_filetype": ("文件类型", "Type of file"),
    "advanced_since": ("起始日期", "From"),
    "advanced_until": ("截止日期", "To"),
    "advanced_sort": ("排序", "Order"),
    "tip_phrase": ("完全匹配", "Exact phrase"),
    "tip_without": ("排除词语", "Leave out a word"),
    "tip_title": ("只搜标题", "Titles only"),
    "tip_file": ("只搜文件", "One type of file"),
    "results": ("搜索结果", "Results"),
    "total": ("找到 {count:,} 条结果", "{count:,} results"),
    "total_one": ("找到 1 条结果", "1 result"),
    "did_you_mean": ("您是不是要找：", "Did you mean: "),
    "corrected": ("您输入的是“{query}”，已为您搜索：", "You typed “{query}”. Showing: "),
    "as_typed": ("仍然搜索“{query}”", "Search for “{query}” instead"),
    "answer": ("相关段落", "From the page"),
    "nothing": ("没有找到与“{query}”相关的内容", "Nothing found for “{query}”"),
    "advice": (
        "请检查输入是否有误，或换用更常见的词语。",
        "Check the spelling, or try commoner words.",
    ),
    "also_searched": ("同时搜索了：", "Also searched for: "),
    "comma": ("、", ", "),
    "partial": (
        "没有网页包含您输入的全部词语，以下是部分匹配的结果。",
        "No page has all of your words. These have some of them.",
    ),
    "missing": ("缺少：", "Missing: "),
    "filtered_out": ("当前筛选条件下没有结果", "Nothing is left by these filters"),
    "lift_filters": (
        "清除筛选，查看全部 {count:,} 条结果",
        "Clear the filters to see all {count:,}",
    ),
    "paging_limit": (
        "最多只能显示前 {count:,} 条结果。请添加关键词或使用筛选。",
        "Only the first {count:,} results can be shown. Add a word, or use the filters.",
    ),
    "past_the_end": ("这一页没有结果", "There are no results on this page"),
    "first_page": ("回到第一页", "Back to the first page"),
    "filters": ("筛选", "Filters"),
    "clear": ("清除筛选", "Clear filters"),
    "any_site": ("全部站点", "All sites"),
    "with_subsites": ("{name}（含子站）", "{name} and its subsites"),
    "any_site_name": ("全部名称", "All names"),
    "any_value": ("{name}不限", "Any {name}"),
    "any_column": ("全部栏目", "All columns"),
    "more": ("显示全部 {count:,} 个…", "Show all {count:,}…"),
    "categories": ("分类", "Categories"),
    "category_any": ("全部", "All"),
    "category_file": ("文件", "Files"),
    "category_service": ("办事", "Services"),
    "category_notice": ("通知", "Notices"),
    "category_news": ("新闻", "News"),
    "category_policy": ("政策", "Policies"),
    "category_person": ("人员", "People"),
    "category_other": ("其他", "Other"),
    "any_filetype": ("全部类型", "All types"),
    "html": ("网页", "Web page"),
    "any_time": ("时间不限", "Any time"),
    "week": ("一周内", "Past week"),
    "month": ("一月内", "Past month"),
    "year": ("一年内", "Past year"),
    "since": ("从", "From"),
    "withheld": (
        "为保护个人信息，不能搜索身份证号和银行卡号。",
        "To protect personal data, ID and bank card numbers cannot be searched for.",
    ),
    "until": ("至", "To"),
    "apply": ("确定", "Apply"),
    "relevance": ("按相关度", "Best first"),
    "date": ("按时间", "Newest first"),
    "block_site": ("网站首页", "Home page"),
    "block_documents": ("相关文件", "Documents"),
    "block_news": ("最新消息", "Latest news"),
    "block_pictures": ("相关图片", "Pictures"),
    "picture_source": ("所在网页", "Its page"),
    "unread": (
        "未能读取正文，仅按链接文字收录。",
        "Its text could not be read. It is known by its links.",
    ),
    "copies": ("相同内容（{count}）", "Copies ({count})"),
    "snapshot": ("快照", "Snapshot"),
    "snapshot_note": (
        "这是收录时保存的文字快照，原网页可能已经更新。",
        "This is the text as it was indexed. The page may have changed since.",
    ),
    "pages": ("分页", "Pages"),
    "previous": ("上一页", "Previous"),
    "next": ("下一页", "Next"),
    "home": ("返回搜索首页", "Back to search"),
    # Failures. The API gives these names as its `error`.
    "too_long": ("搜索内容不能超过 {most} 个字。", "A search can have at most {most} characters."),
    "too_costly": (
        "引号中的短语太多，请减少一些。",
        "There are too many quoted phrases. Use fewer.",
    ),
    "bad_number": (
        "{name} 必须是 {least} 到 {most} 之间的整数。",
        "{name} must be a whole number from {least} to {most}.",
    ),
    "bad_date": ("{name} 必须是日期，如 2024-03-05。", "{name} must be a date like 2024-03-05."),
    "bad_period": ("结束日期不能早于开始日期。", "The period ends before it starts."),
    "bad_sort": ("sort 只能是 relevance 或 date。", "sort must be relevance or date."),
    "bad_category": ("category 只能是 {choices} 之一。", "category must be one of {choices}."),
    "bad_request": ("无法处理这个请求。", "This request cannot be answered."),
    "busy": ("请求过多，请稍后再试。", "There are too many requests. Please try again shortly."),
    "not_found": ("这个页面不存在。", "There is no such page."),
    "not_indexed": ("这个网址未被收录，或已被移除。", "That address is not in the index."),
    "no_snapshot": ("这个网址没有快照。", "There is no snapshot of that address."),
    "no_index": (
        "还没有收录任何网页，首次抓取后即可搜索。",
        "There is no index yet. Search will work after the first crawl.",
    ),
    "unavailable": (
        "搜索暂时不可用，请稍后再试。",
        "Search is unavailable. Please try again later.",
    ),
}


def chosen_language() -> str | None:
    """The language that the visitor picked over the browser's, if any."""
    return picked if (picked := request.args.get("lang")) in LANGUAGES else None


def language() -> str:
    known: str = g.get("language") or g.setdefault("language", _language())
    return known


def _language() -> str:
    # Werkzeug's `best_match` would answer "zh-TW, en;q=0.5" in English.
    wanted = [tag.lower().partition("-")[0] for tag, weight in request.accept_languages if weight]
    fallback = "en" if set(wanted) - {"*"} else "zh"
    return chosen_language() or next((tag for tag in wanted if tag in LANGUAGES), fallback)


def say(phrase: str, **values: object) -> str:
    chinese, english = PHRASES[phrase]
    return (chinese if language() == "zh" else english).format(**values)
