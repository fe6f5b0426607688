"""Particle Designer's effects, as Cocos2d and Starling store them."""
