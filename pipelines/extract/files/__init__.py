"""Reading attachments. A library is imported when the first file that needs it arrives."""

from seospider.pipelines.extract.files.mht import page_in_archive
from seospider.pipelines.extract.files.opening import open_file

__all__ = ["open_file", "page_in_archive"]
