"""Transformers of images: block averages, and three ways to corrupt a view.

Each estimator checks its settings and hands tiles of images to one compiled loop, which reads
uint8, float32 or float64 pixels as they are and writes the floats of the result.
"""
