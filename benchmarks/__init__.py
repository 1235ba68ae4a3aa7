"""The figures of docs/performance.md. Each is a ratio between things measured in the same run."""
