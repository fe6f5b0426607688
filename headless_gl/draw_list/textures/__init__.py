"""Texture sets, mipmaps and colour ramps, as back ends take them."""
