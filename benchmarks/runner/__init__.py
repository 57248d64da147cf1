"""Tunes and measures benchmarks. run.py is its command line."""
