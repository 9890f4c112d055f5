"""Processes, the data folder, backups and upgrades."""
