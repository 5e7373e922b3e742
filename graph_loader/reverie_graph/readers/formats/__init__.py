"""One module for each format that is neither a table nor an entry in nested/forms.py."""
