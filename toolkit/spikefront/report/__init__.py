"""A run as one HTML page that works offline."""

from spikefront.report.page import write_report

__all__ = ["write_report"]
