"""From a response to the page or the feed that it holds. The sandbox's children run this."""

from dataclasses import replace
from email import message_from_string, policy
from urllib.parse import unquote_to_bytes

from seospider.core.decoding import decode
from seospider.core.directives import directives
from seospider.core.fetching import Failure, FetchResult, Listing, Purpose
from seospider.core.labels import labelled
from seospider.core.page import READERS, Page, Source, label
from seospider.pipelines.extract.feeds import is_feed, read_feed
from seospider.pipelines.extract.html.datastores import is_datastore, read_datastore
from seospider.pipelines.extract.html.obstacles import with_refresh_header
from seospider.pipelines.extract.profiles import PROFILES
from seospider.pipelines.extract.reading import read
from seospider.pipelines.extract.unreadable import NotADocumentError, NoTextError, UnreadableError


def needs_reading(result: FetchResult) -> bool:
    unread = not (result.page or result.listing or result.failure)
    has_body = 200 <= result.response.status < 300
    return unread and has_body and result.task.purpose not in (Purpose.ROBOTS, Purpose.SCAN)


def strip_noise(result: FetchResult) -> FetchResult:
    if not needs_reading(result):
        return result
    response, url = result.response, result.task.address
    if result.task.purpose is Purpose.FEED or is_feed(response.body):
        return replace(result, listing=read_feed(response.body, url, response.content_type))
    if is_datastore(response.body):  # not searchable, like a feed, but its rows are links
        encoding, xml = decode(response.body, response.content_type, url)
        return replace(result, listing=Listing(), page=read_datastore(xml, url, encoding))
    try:
        page = read(response.body, url, response.content_type, result.task.config)
    except NotADocumentError as error:
        return replace(result, failure=Failure.NOT_A_DOCUMENT, detail=str(error))
    except NoTextError as error:
        page = replace(error.page, robots=directives(response.robots_tags))
        return replace(result, page=page, failure=Failure.UNREADABLE, detail=str(error))
    except UnreadableError as error:
        return replace(result, failure=Failure.UNREADABLE, detail=str(error))
    if page.html_title in PROFILES.players.viewer_titles:
        return replace(result, failure=Failure.NOT_A_DOCUMENT, detail="a viewer of documents")
    page = with_refresh_header(page, response.refresh, result.task.address)
    return replace(result, page=_completed(page, result))


def _completed(page: Page, result: FetchResult) -> Page:
    """Add a label for each line, and what the response's headers and its task say of the page."""
    task = result.task
    return replace(
        labelled(page),
        robots=page.robots | directives(result.response.robots_tags),
        file_name=_file_name(result.response.disposition, task.address),
        site_name=task.config.name or page.site_name or task.site_name,
        sources=page.sources._replace(site_name=Source.RULE) if task.config.name else page.sources,
        rules=task.config.rules,
        readers=READERS,
    )


def _file_name(disposition: str, url: str) -> str:
    """The name in Content-Disposition: standard, MIME-encoded, or raw or escaped UTF-8 or GBK."""
    if not disposition:
        return ""
    last = disposition.rpartition("filename*")[2]  # which overrules a plain `filename` before it
    header = disposition if last == disposition else f"attachment; filename*{last}"
    message = message_from_string(f"Content-Disposition: {header}", policy=policy.default)
    return label(decode(unquote_to_bytes(message.get_filename("")), None, url)[1])
