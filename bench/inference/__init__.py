"""Checks of the errors and intervals that Talweg reports."""
