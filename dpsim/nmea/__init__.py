"""NMEA 0183: from a ship's sentences to timed readings, and from a log to sentences."""
