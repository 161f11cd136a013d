"""Making single requests outside a crawl, under a crawl's settings and its address rule."""

from dataclasses import replace

from seospider.core.fetching import FetchResult, Task
from seospider.core.folder import DataFolder
from seospider.core.site_config import DEFAULT_CONFIG
from seospider.core.urls import site_of
from seospider.crawl.configuration import settings_of
from seospider.fetch.conversion import from_error, from_response, to_request
from seospider.fetch.failures import FetchError
from seospider.fetch.handler import GuardedHandler
from seospider.frontier.scope import Scope


class Client:
    def __init__(self, folder: DataFolder, scope: Scope) -> None:
        self.settings = settings = settings_of(folder)
        self._scope, self._configs = scope, folder.site_configs()
        self._handler = GuardedHandler(settings)
        self.close = self._handler.close

    async def fetch(
        self, task: Task, method: str = "GET", most_bytes: int = 0, *, anonymous: bool = False
    ) -> FetchResult:
        """An `anonymous` request goes without the headers in `sites.toml`."""
        https_only = f"http://{site_of(task.address)}" not in self._scope.origins and any(
            origin.startswith("https:") for origin in self._scope.origins
        )
        config = self._configs.for_url(task.address, https_only=https_only)
        permit = self._scope.permit(task.address)
        task = replace(task, permit=permit, config=DEFAULT_CONFIG if anonymous else config)
        request = to_request(task).replace(method=method)
        request.meta.update({"download_maxsize": most_bytes} if most_bytes else {})
        usual = {"User-Agent": self.settings["USER_AGENT"]}
        for name, value in (self.settings.getdict("DEFAULT_REQUEST_HEADERS") | usual).items():
            request.headers.setdefault(name, value)
        try:
            return from_response(task, await self._handler.download_request(request))
        except FetchError as error:
            return from_error(task, error)
