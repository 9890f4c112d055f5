"""The results pages and their downloads."""
