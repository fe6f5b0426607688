"""Users' expressions: one line of GLSL, in doubles, with the same bits from numpy and from LLVM."""
