"""The feature families, one to a module, and the machinery that they share."""
