"""Loading, batching and training of torch models. The web process never imports this."""
