"""Views of the gradebook: pages, tables and files for the LMS."""
