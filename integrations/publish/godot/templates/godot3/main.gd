extends Node2D


func _ready() -> void:
	$Title.text = ProjectSettings.get_setting("application/config/name")
	print("The game is running.")
