"""Fits piecewise polynomials on a grid."""
