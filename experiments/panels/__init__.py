"""Where participants come from, and how they get back."""
