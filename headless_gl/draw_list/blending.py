"""The numbers of the blend modes."""

BLEND_MODES = {"alpha": 0.0, "additive": 1.0, "premultiplied": 2.0, "multiply": 3.0}
