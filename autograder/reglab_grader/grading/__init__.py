"""Running students' code and judging it."""
