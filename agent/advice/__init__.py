"""The advice: the rule, its certainty and its wording."""
