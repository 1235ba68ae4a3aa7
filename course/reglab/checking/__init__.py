"""Running a function on cases and saying how it did. The notebook and the grader share all of it."""
