"""What belongs to the whole clip: camera, output, background, sound and post."""
