"""Plain-Python state of the console. Widgets observe it; nothing here imports Qt."""
