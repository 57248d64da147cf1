"""Samples in, candidate networks out. docs/training.md describes the method, docs/formats.md the files."""
