"""Reading text as people save it, and writing files so that a failure loses nothing."""
