"""How HTCondor behaves, in plain Python with no I/O."""
