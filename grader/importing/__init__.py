"""`grader import`: turn an nbgrader source notebook or an otter master into a master of ours."""
