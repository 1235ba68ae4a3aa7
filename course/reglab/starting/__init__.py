"""What `start.py` does. It runs before anything is installed, so it keeps to the standard library of Python 3.9."""
