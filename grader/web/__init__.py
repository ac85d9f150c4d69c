"""The hand-in and marking site."""
