"""The intermediate form: scalar SSA values in nested blocks, for sixteen lanes at once."""
