"""What comes out of grading: feedback, the report, exports and CI formats."""
