"""What `release` finds out about an edited notebook, before any student does."""
