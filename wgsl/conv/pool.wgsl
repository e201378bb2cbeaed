// Global mean pooling. A workgroup owns one channel of four samples. Each thread sums every {{ threads }}th
// pixel, and the sums are then added in pairs in workgroup memory, always in the same order.
$$ from "common/loops.wgsl" import each
$$ from "conv/tensor.wgsl" import activation, tensor

{{ tensor("input", 0, "read", shape, in_textures) }}
{{ tensor("means", 1, "write", shape._replace(height=1, width=1), in_textures) }}
{{ activation("input", before) }}
var<workgroup> sums: array<vec4f, {{ threads }}>;

@compute @workgroup_size({{ threads }})
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
    var sum = vec4f();
$$ call each("pixel", "thread", threads, shape.height * shape.width)
        sum += activate_input(input_at(workgroup.x, workgroup.y, pixel / {{ shape.width }}u, pixel % {{ shape.width }}u));
$$ endcall
    sums[thread] = sum;
    for (var stride = {{ threads // 2 }}u; stride > 0u; stride /= 2u) {
        workgroupBarrier();
        if thread < stride {
            sums[thread] += sums[thread + stride];
        }
    }
    if thread == 0u {
        set_means(workgroup.x, workgroup.y, 0u, 0u, sums[0] / {{ shape.height * shape.width }}.0);
    }
}
