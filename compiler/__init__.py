"""Compiles GLSL to vector code: parsing, lowering to an IR, and code generation by LLVM."""
