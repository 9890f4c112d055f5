"""Every number that whowrote shows is computed here, in plain Python."""
