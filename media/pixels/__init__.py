"""Operations on arrays of pixels, and PNG."""
