"""Text preparation and audit, in plain Python."""
