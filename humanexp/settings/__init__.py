"""The settings in study.toml, one section a file."""
