"""Finding the piece of a student's own code that is at fault, from the visible check's numbers alone."""
