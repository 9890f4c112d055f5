"""Pools of articles: import, preparation and audit."""
