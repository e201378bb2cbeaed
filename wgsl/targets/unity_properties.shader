$$ for uniform in shader.uniforms
$$ if uniform.type == "map"
    [NoScaleOffset] _{{ uniform.name }} ("{{ uniform.name }}", 2D) = "black" {}
$$ elif uniform.type == "direction"
    _{{ uniform.name }} ("{{ uniform.name }}", Vector) = ({{ uniform.start | map("round", 6) | join(", ") }}, 0)
$$ elif uniform.type == "bool"
    [ToggleUI] _{{ uniform.name }} ("{{ uniform.name }}", Float) = {{ uniform.start[0] | int }}
$$ else
    {{ "[IntRange] " if uniform.type == "int" }}_{{ uniform.name }} ("{{ uniform.name }}", Range({{ plain(uniform.low) }}, {{ plain(uniform.high) }})) = {{ plain(uniform.start[0]) }}
$$ endif
$$ endfor
$$ if shader.plays
    _{{ speed }} ("playback speed", Float) = {{ plain(shader.speed) }}
$$ endif
$$ for grid in grids
    [NoScaleOffset] _{{ grid }} ("grid {{ loop.index0 }}", 2D) = "black" {}
$$ endfor
