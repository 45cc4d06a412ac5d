"""The pages: addresses in, HTML out. The figures come from queries/pages/."""
