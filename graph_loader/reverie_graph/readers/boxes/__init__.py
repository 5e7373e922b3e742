"""Boxes as files write them: their names, their shapes, and the sizes of their images."""
