"""Scrapy's CSV and XML feeds, made safe for text that comes from pages."""

from collections.abc import Mapping
from typing import Any

from scrapy import exporters

from seospider.core.spreadsheets import cell


class CsvItemExporter(exporters.CsvItemExporter):
    """A CSV exporter that keeps cells from running as formulas, and writes dicts as JSON."""

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        return cell(super().serialize_field(field, name, value))


class XmlItemExporter(exporters.XmlItemExporter):
    """An XML exporter that writes the keys of `fields` as text, since few are valid tags."""

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        value = super().serialize_field(field, name, value)
        if name == "fields" and isinstance(value, dict):
            return [{"name": key, "text": text} for key, text in value.items()]
        return "" if value is None else value
