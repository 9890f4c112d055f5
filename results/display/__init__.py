"""Results as tables, figures and sentences. Nothing here computes a statistic."""
