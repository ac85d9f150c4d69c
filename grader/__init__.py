"""The auto-grader. Data flows one way: intake, execution, scoring, gradebook, reports."""
