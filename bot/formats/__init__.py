"""Pure readers of other tools' files."""
