"""Detector runs and their scores."""
