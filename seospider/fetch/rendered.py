"""The result for a page, from what its server sent and what a browser made of that."""

from dataclasses import replace

from seospider.core.fetching import FetchResult
from seospider.core.page import Obstacle, Page, Paging, Scripted
from seospider.core.urls import without_route
from seospider.fetch.exploration import Exploration
from seospider.fetch.relay import RefusedError


def is_shell(result: FetchResult) -> bool:
    page = result.page
    return page is not None and page.obstacle is Obstacle.JAVASCRIPT and not page.redirect


def unrendered(served: FetchResult, why: str, *, for_now: bool) -> FetchResult:
    """`for_now` says that the browser failed, and may not the next time."""
    assert served.page
    page, detail = served.page, f"not rendered: {why}"
    if "#" in served.task.address and b"<script" not in served.response.body.lower():
        return _as_its_application(served)
    if is_shell(served) or "#" in served.task.address:
        return replace(served, page=replace(page, obstacle=Obstacle.JAVASCRIPT), detail=detail)
    scripted = page.paging.scripted or Scripted.PERHAPS
    paging = page.paging._replace(scripted=scripted, trouble=detail, partial=True)
    result = replace(served, page=replace(page, paging=paging))
    return _without_validators(result) if for_now else result


def combined(served: FetchResult, found: Exploration, trouble: str) -> FetchResult:
    """`trouble` is what kept the browser from the list's end. Raises if a shell stayed empty."""
    assert served.page and found.first
    before, shown = served.page, found.first.page
    lacking = found.refusal and f" without {found.refusal}"
    if is_shell(found.first):
        if not found.redirect:
            raise RefusedError(f"it stayed empty{lacking}")
        return replace(served, page=replace(before, redirect=found.redirect))
    if shown is None or shown.obstacle or shown.redirect:
        return _without_validators(found.first)
    same_text = not is_shell(served) and (shown.title, shown.text) == (before.title, before.text)
    if same_text and "#" in served.task.address and not found.has_fetched_data:
        return _as_its_application(served)

    keeps_text = same_text or before.paging.scripted is Scripted.PAGER
    result = served if keeps_text and served.task.config.render != "always" else found.first
    assert result.page
    page = found.added_to(result.page)
    gained = not same_text or len(page.links) > len(before.links)
    paging = _paging(page, shown, found, trouble)
    needs_script = is_shell(served) or (before.paging.scripted is Scripted.CONTENT and gained)
    result = replace(result, page=replace(page, paging=paging, rendered=needs_script))
    # A list whose first page comes from the server has changed only if that page has.
    is_static = not paging.trouble and (
        before.paging.scripted is Scripted.PAGER or not (gained or found.has_fetched_data)
    )
    return result if is_static else _without_validators(result)


def _paging(page: Page, shown: Page, found: Exploration, trouble: str) -> Paging:
    """A list that may not have been seen to its end keeps the rows that it had before."""
    items, pages = shown.paging.items, shown.paging.pages
    paging = Paging(items, pages, max(found.pages_read, 1))
    if (shown.paging.scripted is Scripted.CONTENT or found.has_dialogs) and not found.links:
        why = f"it did not get {found.refusal}" if found.refusal else "that led to no page"
        return paging._replace(
            scripted=Scripted.CONTENT, trouble=f"rendered, but {why}", partial=True
        )
    promised = max(pages, found.last_page) > found.pages_read
    if found.went_unanswered and (promised or (not pages and items > len(page.links))):
        trouble = f"page {found.pages_read + 1} did not come"
    if trouble:
        return paging._replace(
            scripted=Scripted.PAGER, trouble=f"rendered, but {trouble}", partial=True
        )
    return paging._replace(partial=found.met_known_rows or found.went_unanswered)


def _as_its_application(served: FetchResult) -> FetchResult:
    """Redirect a `#` route that the page ignores to the address without the route."""
    assert served.page
    return replace(served, page=replace(served.page, redirect=without_route(served.task.address)))


def _without_validators(result: FetchResult) -> FetchResult:
    """Drop ETag and Last-Modified, which cover the HTML but not what its scripts fetch."""
    return replace(result, response=replace(result.response, etag="", last_modified=""))
