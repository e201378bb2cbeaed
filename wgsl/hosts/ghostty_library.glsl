$$ for style in ("BLOCK", "BLOCK_HOLLOW", "BAR", "UNDERLINE", "LOCK")
const int CURSORSTYLE_{{ style }} = {{ loop.index0 }};
$$ endfor
