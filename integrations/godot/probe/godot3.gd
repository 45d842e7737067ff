# The main loop of a headless check. It loads every listed file, then lets the scene play for a number of frames,
# since Godot 3 has no flag for that.
#
# A project may turn warnings into errors, and the next line keeps that from rejecting this script.
# warnings-disable
extends SceneTree

var frames_left = 0


func _initialize():
	var file = File.new()
	file.open(get_script().resource_path.get_base_dir().plus_file("plan.json"), File.READ)
	var plan = parse_json(file.get_as_text())
	frames_left = plan.frames
	for path in plan.files:
		printerr("locum loads: ", path)
		load(path)
	printerr("locum loads:")


func _idle(_delta):
	frames_left -= 1
	if frames_left <= 0:
		quit()
