"""Scripts that make the data that the package ships, and the tables in docs/expert.md."""
