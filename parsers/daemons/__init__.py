"""The logs of the master, the schedd, shadows, the startd and starters."""
