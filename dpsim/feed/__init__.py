"""A ship's live NMEA feed: the sockets, the recording, and the samples that come of it."""
