"""Builds, runs, times and reports. It knows no program and no study by name."""
