"""The editor. Only `widgets/` needs Dear ImGui; all else works, and is tested, without a window."""
