"""Effect descriptions: the schema, the loader, assets and presets."""
