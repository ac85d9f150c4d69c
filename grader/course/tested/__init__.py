"""Masters that are graded by test cells, which run where they stand, rather than by pytest."""
