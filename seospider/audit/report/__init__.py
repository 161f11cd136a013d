"""An audit as one self-contained HTML file."""

from seospider.audit.report.page import render_report

__all__ = ["render_report"]
