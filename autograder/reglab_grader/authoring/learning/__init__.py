"""The whole course for one person, who has no instructor."""
