"""Making a course and what students receive."""
