"""Measurements that the runner does not make. run.py lists them, and says what it asks of each."""
