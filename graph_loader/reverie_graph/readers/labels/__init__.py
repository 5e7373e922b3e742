"""Labels that files do not write as plain words, and lists that name, merge or drop them."""
