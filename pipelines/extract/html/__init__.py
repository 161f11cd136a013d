"""Reading HTML with lxml: what is content, what is noise, and where the links lead."""

from seospider.pipelines.extract.html.extraction import extract

__all__ = ["extract"]
