"""The permissions that a study has beside adding, changing, deleting and viewing."""

VIEW_RESULTS = "experiments.view_results"
EXPORT_FULL = "experiments.export_full"
