"""The console's state, in plain Python. Widgets observe it, and nothing here imports Qt.

Times are ticks, which count half seconds, unless a name says otherwise.
"""
