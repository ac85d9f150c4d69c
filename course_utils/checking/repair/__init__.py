"""Find the place in a student's function where a small edit makes the public examples pass.

`source` reads the function, `edits` proposes changes, `sandbox` runs the changed copies apart from
the notebook, and `search` puts them together. An edited copy explains a failure. It earns nothing.
"""
