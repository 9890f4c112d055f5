"""Studies, assignment, the participant's pages and export."""
