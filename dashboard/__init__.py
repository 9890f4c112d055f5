"""What spans the apps: the home page, a pool's overview, the REST API and the demo."""
