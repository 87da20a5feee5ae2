"""The steps of action.yml. A step holds the token or runs the user's code, never both."""
