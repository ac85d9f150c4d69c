"""An autograder for Gradescope: the bundle to upload, and what runs inside it."""
