"""Results as tables, figures, sentences and files. Nothing here computes a statistic."""
