"""What is asked: one module a topic, named as its module in `reglab_solutions` is."""
