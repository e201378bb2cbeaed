"""Programs, which are trained models as plain code, and the shader languages that spell them."""
