"""OFD (GB/T 33190), the national format for official documents: a zip of pages drawn in XML."""

from seospider.pipelines.extract.files.ofd.document import content, pictures, title

__all__ = ["content", "pictures", "title"]
