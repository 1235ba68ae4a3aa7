"""Which of a notebook's code counts for a test. The grader and a notebook's last cell both go by this."""
