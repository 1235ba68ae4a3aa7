"""The processes in which students' code runs.

    grader ── server ── keeper ── runner
       └────────── two pipes ───────┘

The server is a fresh interpreter that loads the libraries once. It forks a keeper for each job that runs at
one time, and a keeper forks a new runner for each submission and cleans up after it. Work goes straight down
the pipes, so neither server nor keeper ever holds a submission, a solution or the secret for a runner to inherit.
"""
