"""Running a term: the roster, the platforms' downloads, and the calendar."""
