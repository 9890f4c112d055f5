"""Loading, batching and training of torch models. The web process imports only `curves`."""
