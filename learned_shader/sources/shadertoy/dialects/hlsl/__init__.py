"""Unity's ShaderLab and plain HLSL, which Slang compiles to GLSL."""
