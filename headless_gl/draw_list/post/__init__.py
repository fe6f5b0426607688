"""What lies behind and over the scene: backgrounds, footage, 2D sprites and post."""
