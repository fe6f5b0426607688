"""The window, in Dear ImGui: one file for each panel."""
