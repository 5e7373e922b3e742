"""Images whose labels lie within objects within lists. `forms` says where each tool puts them."""
