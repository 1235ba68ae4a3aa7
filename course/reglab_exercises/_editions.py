"""Words by which a student's notebook is known to be an earlier edition."""

FIRST_SETUP = "it covers your own computer, a JupyterHub and Colab."
