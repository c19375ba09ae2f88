"""Scripts that make the data that the package ships, and some tables in docs/measurements.md."""
