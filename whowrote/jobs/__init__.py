"""Long work: progress, cancel and resume."""
