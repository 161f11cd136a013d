"""`seospider export`."""

from argparse import Namespace
from pathlib import Path

from seospider.admin.exports import CHANGE_COLUMNS, LINK_COLUMNS, PAGE_COLUMNS, File
from seospider.admin.outsiders import nothing_for_outsiders
from seospider.audit.inspector import Inspector
from seospider.cli.output import writing_to
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.spreadsheets import write_csv
from seospider.core.terminal import complain, say, to_json


def run_export(folder: DataFolder, options: Namespace) -> None:
    inspector, of_pages = Inspector(folder.path), options.what == "pages"
    if not of_pages and (options.markdown or options.changed_since is not None):
        raise InputError(f"--markdown and --changed-since are for pages, not for {options.what}.")
    site, public = options.site, options.public
    is_for_outsiders = public or options.what == "sitemap"
    if notice := is_for_outsiders and nothing_for_outsiders(folder, site):
        complain(notice)
    if options.what in ("sitemap", "dead-links"):
        is_sitemap = options.what == "sitemap"
        files = [
            *(inspector.sitemaps(site) if is_sitemap else inspector.dead_links(site, public=public))
        ]
        if not (files or notice):
            why = "only public pages count, and not imported ones"
            complain(
                f"there is nothing to list: {why}" if is_sitemap else "no dead links are known"
            )
        _write_files(files, options.output)
        return
    rows = (
        inspector.pages(
            site, markdown=options.markdown, changed_since=options.changed_since, public=public
        )
        if of_pages
        else inspector.links(site, public=public)
    )
    with writing_to(options.output) as file:
        if options.csv or str(options.output).endswith(".csv"):
            page_columns = PAGE_COLUMNS if options.changed_since is None else CHANGE_COLUMNS
            write_csv(file, page_columns if of_pages else LINK_COLUMNS, rows)
        else:
            file.writelines(f"{to_json(row)}\n" for row in rows)


def _write_files(files: list[File], output: str | None) -> None:
    if output is not None and not output.endswith((".xml", ".txt")):
        for name, text in files:
            with writing_to(str(Path(output, name))) as file:
                file.write(text)
            say(str(Path(output, name)))
    elif len(files) > 1:
        raise InputError(f"That makes {len(files)} files. Name a folder for them with --output.")
    else:
        with writing_to(output) as file:
            file.writelines(text for _, text in files)
