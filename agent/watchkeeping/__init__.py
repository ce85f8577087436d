"""Keeping the watch: readings, operating limits, alerts, the recall, the briefing, the journal."""
