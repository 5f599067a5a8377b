"""One module or package for each action, named after it. What they share is in _shared/."""
