"""People and detectors side by side."""
