# The main loop of a headless check. It loads every listed file, so that Godot reports what is wrong with each.
extends SceneTree


func _initialize() -> void:
	var folder: String = get_script().resource_path.get_base_dir()
	var plan: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(folder.path_join("plan.json")))
	for path in plan["files"]:
		printerr("locum loads: ", path)
		ResourceLoader.load(str(path))
	printerr("locum loads:")
	quit()
