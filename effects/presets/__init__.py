"""The effects that ship with fxreel: one commented YAML file each."""

from pathlib import Path

FOLDER = Path(__file__).parent

_KINDS = {
    "Fluid fire and smoke": "bonfire burning_word fireball flamethrower hero_blast smoke_plume",
    "Titles and data": "dissolve ember_title hologram logo_reveal solid_title title visualizer",
    "Spells": "arcane_cloud chain_lightning column crystal homing_missiles laser portal stardust "
    "sword_slash",
    "Small programs": "plexus rift shield spell_volley splash strange_attractor",
    "Toon and pixel art": "pixel_explosion pixel_heal resource_orb toon_fire",
    "Sprite fire and smoke": "campfire jet_exhaust missile_trail smoke torch",
    "Blasts and impacts": "baked_blast blood confetti explosion fireworks ground_burst sparks",
    "Nature and space": "cloud comet fountain galaxy snow vehicle_dust whirlwind",
    "Scenes with meshes and lights": "bouncing_spheres character_aura lake lit_smoke mesh_burst",
}


def files() -> dict[str, Path]:
    """Return each preset's file by its name, in alphabetical order."""
    return {path.stem: path for path in sorted(FOLDER.glob("*.yaml"))}


def by_kind() -> dict[str, list[str]]:
    return {kind: names.split() for kind, names in _KINDS.items()}
