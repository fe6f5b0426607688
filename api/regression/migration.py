"""Brings the record of an earlier release's golden to today's form."""

from typing import Any

# 0.1 drew as these keys now say. 0.2.0 listed those that a golden had kept under `defaults`.
_FIRST_RELEASE = {"shading": "sample", "frame_all": True}


def migrated(record: Any) -> Any:
    parts = ("options", "effect")
    if not (isinstance(record, dict) and all(isinstance(record.get(key), dict) for key in parts)):
        return record  # validation says what is wrong
    kept = record.get("defaults", _FIRST_RELEASE)
    if "toolchain" in record or not isinstance(kept, dict):
        return record
    keys: dict[str, Any] = {"output.shading": "sample"} if kept.get("shading") == "sample" else {}
    if kept.get("frame_all") and record["effect"].get("camera.auto"):
        keys["camera.frame_all"] = True
    options = record["options"] | {"defaults": keys}
    return record | {"options": options, "effect": keys | record["effect"]}
