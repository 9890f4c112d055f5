"""Answers in and out: import, export, anonymising and exclusions."""
