"""From the files that a teacher has to who handed in what. Nothing here runs or unpacks to disk."""
