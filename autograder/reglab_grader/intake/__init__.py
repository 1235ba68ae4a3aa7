"""From a platform's download to a notebook that is ready to grade."""
