"""The timeline and what else only replay has."""
