"""Makes new objects and words. The only package that imports the renderer and the voices."""
