"""The figures that go to other systems: APEL, and whatever reads Parquet."""
