"""The grammar of values, and the base of every section of the schema."""
