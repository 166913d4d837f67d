"""Read, check, download and simulate response logs."""
