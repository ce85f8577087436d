"""A seeded fleet of random vessels, in weather that takes each of them near her limits."""
