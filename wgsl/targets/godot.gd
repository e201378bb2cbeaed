@tool
extends ShaderMaterial
# Godot works out a sky's light again in every frame if its shader so much as reads TIME.
# So while the speed is 0, this gives the material the same shader without it.

const PLAYING := preload({{ playing }})
const PAUSED := preload({{ paused }})


func _init() -> void:
	RenderingServer.frame_pre_draw.connect(_choose_shader)


func _choose_shader() -> void:
	var speed: Variant = get_shader_parameter("{{ speed }}")
	var is_paused: bool = speed != null and speed == 0
	if shader == (PLAYING if is_paused else PAUSED):
		shader = PAUSED if is_paused else PLAYING
