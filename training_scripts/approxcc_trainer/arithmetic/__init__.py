"""Chooses the operations of a region that can run in cheaper arithmetic."""
