"""From files to records: `formats` find the columns, which are cleaned, interpreted and merged."""
