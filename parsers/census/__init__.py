"""HTCondor's ads of slots, jobs and priorities: from its tools' dumps, or our own census."""
