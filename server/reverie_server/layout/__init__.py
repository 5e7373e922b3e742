"""Laying a scene out. `layout.lay_out` is the way in, and docs/methods/layout.md gives the method."""
