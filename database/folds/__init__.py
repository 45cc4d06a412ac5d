"""The steps of deriving that walk events in order, and so are Python.

Each reads the temporary tables that the SQL before it has made, and fills one for the SQL after it.
"""
