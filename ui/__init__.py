"""The user interface: the command line, the operator's console and the reports."""
