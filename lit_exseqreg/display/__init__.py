"""Showing results: HTML, plots and pages."""
