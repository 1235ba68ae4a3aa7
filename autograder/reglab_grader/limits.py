"""What one submission may use. Each is a setting under [limits] in reglab.toml."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    timeout: float = 10  # seconds for one cell, or for one test
    submission_seconds: float = 600
    memory_mb: int = 2048  # beyond what the loaded libraries take
    output_kb: int = 500  # kept from one cell
    file_mb: int = 50  # in the scratch folder, all together
    files: int = 1000
    processes: int = 16
    notebook_mb: int = 100
