"""A bill as statements, one for each group."""
