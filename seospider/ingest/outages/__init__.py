"""Telling a page that has gone from a site that is down."""
