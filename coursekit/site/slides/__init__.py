"""A deck of slides for each chapter, made by rule from the chapter's built page."""
