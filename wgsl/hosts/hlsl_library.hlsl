{#- What Microsoft's compilers take and Slang does not. `names` are the words in the shader. -#}
$$ set types = [none, "float", "float2", "float3", "float4"]
{#- A vector is cut down to the size that is wanted. -#}
$$ for n in (1, 2, 3)
extension {{ types[n] }} {
$$ for m in range(n + 1, 5)
    __implicit_conversion({{ 880 - 10 * n + m }}) __init({{ types[m] }} whole) { this = whole.{{ "xyz"[:n] }}; }
$$ endfor
}
$$ endfor
{#- Of several vectors, the longer are cut down. Each mixture needs a function of its own. -#}
$$ macro mixed(name, sizes, result="")
$$ set least = types[sizes | reject("eq", 1) | min]
{{ result or least }} {{ name }}({% for n in sizes %}{{ types[n] }} p{{ loop.index }}{{ ", " if not loop.last }}{% endfor %}) { return {{ name }}({% for n in sizes %}({{ least }})p{{ loop.index }}{{ ", " if not loop.last }}{% endfor %}); }
$$ endmacro
$$ for a in (1, 2, 3, 4)
$$ for b in (1, 2, 3, 4)
$$ set n = [a, b] | min
$$ set cut = "xyz"[:n]
$$ for symbol in "+-*/" if a < b
void operator {{ symbol }}=(inout {{ types[a] }} a, {{ types[b] }} b) { a = a {{ symbol }} b.{{ cut }}; }
$$ endfor
$$ for symbol in ("+", "-", "*", "/", "%", "<", ">", "<=", ">=", "==", "!=") if a != b and n > 1
{{ types[n] if symbol in "+-*/%" else "bool%d" % n }} operator {{ symbol }}({{ types[a] }} a, {{ types[b] }} b) { return a.{{ cut }} {{ symbol }} b.{{ cut }}; }
$$ endfor
$$ for name in ("min", "max", "pow", "step", "fmod", "atan2", "reflect", "dot", "distance") if name in names and a != b
{{ mixed(name, [a, b], "float" if name in ("dot", "distance") else "") }}
$$ endfor
$$ for c in (1, 2, 3, 4) if not a == b == c
$$ for name in ("lerp", "clamp", "smoothstep") if name in names
{{ mixed(name, [a, b, c]) }}
$$ endfor
$$ endfor
$$ endfor
$$ endfor
$$ if "mul" in names
$$ for n in (2, 3)
$$ for m in range(n + 1, 5)
float{{ m }} mul(float{{ m }}x{{ m }} a, float{{ n }} b) { return mul((float{{ m }}x{{ n }})a, b); }
float{{ m }} mul(float{{ n }} a, float{{ m }}x{{ m }} b) { return mul(a, (float{{ n }}x{{ m }})b); }
float{{ n }} mul(float{{ n }}x{{ n }} a, float{{ m }} b) { return mul(a, (float{{ n }})b); }
float{{ n }} mul(float{{ m }} a, float{{ n }}x{{ n }} b) { return mul((float{{ n }})a, b); }
$$ endfor
$$ endfor
$$ endif

{#- Direct3D 9's samplers. #}
$$ for shape, type, axes in [("2D", "2D", "xy"), ("3D", "3D", "xyz"), ("CUBE", "Cube", "xyz")] if "sampler" + shape in names or "sampler%s_float" % shape in names or "sampler%s_half" % shape in names
$$ set image, at = "Sampler%s image" % type, types[axes | length]
typedef Sampler{{ type }} sampler{{ shape }};
typedef Sampler{{ type }} sampler{{ shape }}_float;
typedef Sampler{{ type }} sampler{{ shape }}_half;
float4 tex{{ shape }}({{ image }}, {{ at }} at) { return image.Sample(at); }
float4 tex{{ shape }}({{ image }}, {{ at }} at, {{ at }} dx, {{ at }} dy) { return image.SampleGrad(at, dx, dy); }
float4 tex{{ shape }}grad({{ image }}, {{ at }} at, {{ at }} dx, {{ at }} dy) { return image.SampleGrad(at, dx, dy); }
float4 tex{{ shape }}lod({{ image }}, float4 at) { return image.SampleLevel(at.{{ axes }}, at.w); }
float4 tex{{ shape }}bias({{ image }}, float4 at) { return image.SampleBias(at.{{ axes }}, at.w); }
float4 tex{{ shape }}proj({{ image }}, float4 at) { return image.Sample(at.{{ axes }} / at.w); }
$$ endfor
