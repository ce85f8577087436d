"""Turn weather files into records.

`formats` finds the times and columns of a file. `interpretation` and `cleaning` turn the columns
into our variables, `plausibility` checks what the file left unsaid, and `merging` joins several
files. `records.read` runs these steps.
"""
