"""The columns of a responses file, beside one per question."""

from experiments.trials import article_columns

IDENTITY = ["participant", "condition", "status", "position"]
ARTICLES = article_columns()
DERIVED = ["story", "source", "generator", "correct"]
SIGNALS = ["page_ms", "server_ms", "copied", "left_tab", "translated"]
PERSON = ["device", "flags"]
FULL_ONLY = ["panel_id", "started_at", "consent_version", "ruling", "ruling_reason"]
SHARE = "machine_share"
POINTS = "confidence_points"
MARK = "simulated"

COLUMNS = [*IDENTITY, *ARTICLES, "answer", *DERIVED, *SIGNALS, *PERSON, SHARE, POINTS, *FULL_ONLY, MARK]
RESERVED_NAMES = {*COLUMNS, "step", "touch"}
"""A question's name is its column and its form field, so it can be none of these."""
