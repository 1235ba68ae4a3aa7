"""The shipped course's exercises, one file a topic, written as an instructor writes those in `exercises/`."""
