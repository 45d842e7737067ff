# The Godot that runs this project, always confined: a name on PATH, or a path from the project's root.
# Left empty, the usual names on PATH are tried. A path that only one machine has belongs in LOCUM_GODOT,
# or under "godot" in your own locum config.yaml. Both win over this file.
godot_path: ""
