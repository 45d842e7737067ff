# The main loop of a headless check. It loads every listed file, so that Godot reports what is wrong with each.
#
# A project may turn any warning into an error, and that applies to this script too. So every variable has a type,
# nothing is called on a Variant, and no result is discarded. Godot 4.1 cannot type the variable of a for loop.
extends SceneTree


func _initialize() -> void:
	var own_script: Script = get_script()
	var plan_path: String = own_script.resource_path.get_base_dir().path_join("plan.json")
	var plan: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(plan_path))
	var files: Array = plan["files"]
	var index: int = 0
	while index < files.size():
		var path: String = files[index]
		printerr("locum loads: ", path)
		var _loaded: Resource = ResourceLoader.load(path)
		index += 1
	printerr("locum loads:")
	quit()
