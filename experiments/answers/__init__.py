"""Answers that were collected elsewhere: from the rows of a file to participants and trials."""
