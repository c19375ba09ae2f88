"""From what was handed in to a seat at the table: submissions, their packages, and hosting."""
