"""`seospider mcp`."""

from argparse import Namespace
from importlib.util import find_spec

from seospider.assistants.access import NothingVisibleError, watched_access
from seospider.cli.listening import listen, origin_of
from seospider.core.errors import InputError, SeospiderError
from seospider.core.folder import DataFolder
from seospider.core.terminal import complain
from seospider.search.engine import SearchEngine

PORT = 8002


def run_mcp(folder: DataFolder, options: Namespace) -> None:
    if not find_spec("mcp"):
        raise SeospiderError("This needs the mcp extra (in a clone: pip install '.[mcp]').")
    from seospider.assistants import tools

    access, is_over_http = (
        watched_access(folder),
        options.http or options.host or options.port is not None,
    )
    if is_over_http and not access.value().keys:
        raise InputError(
            f'Over HTTP, MCP needs a key. Put API_KEYS = ["…"] in {folder.settings_file}.'
        )
    with SearchEngine(folder.path, private=False) as engine:
        if not access.value().view(engine).has_pages():
            complain(str(NothingVisibleError()))
        server = tools.make_server(engine, access)
        if not is_over_http:
            return server.run()
        host = "127.0.0.1" if options.host is None else options.host
        listener = listen(host, PORT if options.port is None else options.port, "--")
        print(f"Serving {origin_of(host, listener)}{tools.PATH} (Ctrl-C stops it)", flush=True)
        return tools.serve_http(server, access, listener)
