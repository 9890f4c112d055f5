"""All that participants get, as one value in numbered versions."""
