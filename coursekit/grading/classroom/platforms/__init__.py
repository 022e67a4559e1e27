"""What Moodle, Canvas and Gradescope write, and what they want back."""
