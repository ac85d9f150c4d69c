"""nbgrader and otter, each in an environment of its own, given our notebooks and checks."""
