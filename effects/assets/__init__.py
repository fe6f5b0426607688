"""What an effect names: images, fonts, point clouds, clips, sounds and models."""
