"""Figures as HTML, CSV and text."""
