"""Images whose labels lie within objects within lists. `layouts` says where each tool puts them."""
