// Where each layer lies among the parameters, counted in vec4s. Its weights are a matrix with a row
// for each unit, and STRIDE is the length of a row. The gradients are laid out in the same way.
$$ for layer in model.layers
const WEIGHTS_{{ loop.index0 }} = {{ layer.weight_start // 4 }}u;
const STRIDE_{{ loop.index0 }} = {{ layer.columns // 4 }}u;
const ROWS_{{ loop.index0 }} = {{ layer.rows }}u;
const BIASES_{{ loop.index0 }} = {{ layer.bias_start // 4 }}u;
$$ endfor
