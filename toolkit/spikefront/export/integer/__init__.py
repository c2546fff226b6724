"""C with no floating point, for linear neurons and for those whose state is whole numbers."""
