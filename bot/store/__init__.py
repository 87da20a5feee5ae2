"""The data branch."""
