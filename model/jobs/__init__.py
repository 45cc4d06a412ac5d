"""A job's life: from the records of its id to its runs and waits. `life.py` tells it in order."""
