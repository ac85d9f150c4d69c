"""From a running notebook to a score and a reason for each exercise."""
