"""The course as a static book and as slides, both made from the student notebooks."""
