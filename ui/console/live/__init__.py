"""The widgets that only a live simulation has: the instructor's panel and its forms."""
