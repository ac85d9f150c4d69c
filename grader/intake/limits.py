"""How much intake accepts. docs/lms.md lists these for teachers."""

MB = 1024**2

NOTEBOOK_BYTES = 64 * MB
NOTEBOOK_CELLS = 5_000
NOTEBOOK_CODE_CHARACTERS = 2_000_000
NOTEBOOK_JSON_VALUES = 2_000_000  # parsed JSON takes many times its size in memory

DOWNLOAD_FILES = 200_000
DOWNLOAD_BYTES = 32 * 1024 * MB

# For all that one student handed in at one time, with their own zips opened.
HAND_IN_FILES = 50_000  # room for a virtual environment zipped by accident
HAND_IN_BYTES = 256 * MB
HAND_IN_NOTEBOOKS = 50
HAND_IN_ZIP_DEPTH = 2

# For the other files that come with a notebook.
BESIDE_FILES = 200
BESIDE_BYTES = 50 * MB
BESIDE_FILE_BYTES = 25 * MB
BESIDE_DATA_BYTES = 5 * MB

ROSTER_BYTES = 32 * MB
METADATA_BYTES = 256 * MB  # Gradescope's list of submissions
