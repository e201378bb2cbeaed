$$ for kept in shader.kept
$$ if kept.size > 1
    {{ kept.name }} ("{{ kept.name.lstrip("_") }}", {{ "Color" if kept.is_color else "Vector" }}) = ({% for number in kept.start + (0, 0, 0, 1)[kept.size:] %}{{ plain(number) }}{{ ", " if not loop.last }}{% endfor %})
$$ else
    {{ "[Gamma] " if kept.is_color }}{{ "[IntRange] " if kept.kind != "float" }}{{ kept.name }} ("{{ kept.name.lstrip("_") }}", Range({{ plain(kept.uniform.low[0]) }}, {{ plain(kept.uniform.high[0]) }})) = {{ plain(kept.start[0]) }}
$$ endif
$$ endfor
$$ for uniform in shader.own
$$ if uniform.type == "map"
    [NoScaleOffset] _{{ uniform.name }} ("{{ uniform.name }}", 2D) = "black" {}
$$ elif uniform.type == "direction"
    _{{ uniform.name }} ("{{ "To the sun, in HDRP only" if uniform == shader.light else uniform.name }}", Vector) = ({{ uniform.start | map("round", 6) | join(", ") }}, 0)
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
