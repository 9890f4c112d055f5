"""Which articles a study takes, and who gets which."""
