"""What every question is asked of: stored answers and scores, as the verdicts that the statistics take."""
