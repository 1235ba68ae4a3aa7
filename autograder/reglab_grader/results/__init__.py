"""Feedback, the report, exports and CI formats. These read standings, and write only their own files."""
