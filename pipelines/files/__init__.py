"""Reading attachments. A library is imported when the first file that needs it arrives."""

from seospider.pipelines.files.mht import page_in_archive
from seospider.pipelines.files.opening import open_file

__all__ = ["open_file", "page_in_archive"]
