"""Makes new objects and words. The only package that imports the renderer and the voices."""

STUM_VIEWS = 72  # of each object that stands in for COIL-100, five degrees apart
