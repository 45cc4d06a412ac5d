"""One database: opening, refreshing, backing up, locking down and answering for it."""
