// Smooths a finished picture's edges, in the manner of Lottes's FXAA.
#ifdef VERTEX
in vec2 corner;

void main() {
    gl_Position = vec4(2.0 * corner - 1.0, 0.0, 1.0);
}
#else
uniform sampler2D rough;
uniform vec2 size;
out vec4 colour;

// The edge of a dark thing against a clear background counts too.
float brightness(vec4 pixel) {
    return dot(pixel, vec4(0.3, 0.6, 0.1, 0.4));
}

vec4 neighbour(int x, int y) {
    return texelFetch(rough, clamp(ivec2(gl_FragCoord.xy) + ivec2(x, y), ivec2(0), ivec2(size) - 1), 0);
}

void main() {
    colour = neighbour(0, 0);
    vec4 left = neighbour(-1, 0), right = neighbour(1, 0), below = neighbour(0, -1), above = neighbour(0, 1);
    float own = brightness(colour);
    vec4 rises = vec4(brightness(left), brightness(right), brightness(below), brightness(above)) - own;
    vec4 steps = abs(rises);
    bool isUpright = max(steps.x, steps.y) > max(steps.z, steps.w);
    vec2 sides = isUpright ? rises.xy : rises.zw;
    bool isFirst = abs(sides.x) > abs(sides.y);
    float rise = isFirst ? sides.x : sides.y;
    vec4 other = isUpright ? (isFirst ? left : right) : (isFirst ? below : above);
    vec2 across = isUpright ? vec2(1.0, 0.0) : vec2(0.0, 1.0);
    vec2 onEdge = gl_FragCoord.xy + across * (isFirst ? -0.5 : 0.5);

    // Follow the edge both ways, in growing strides, to where it steps to the next row of pixels.
    bool isEdge = abs(rise) > 0.07;
    vec2 going = vec2(isEdge ? 1.0 : 0.0);
    vec2 reach = vec2(0.0);
    vec2 change = vec2(0.0);
    for (float stride = 1.0; going.x + going.y > 0.0 && stride < 6.0; stride *= 1.3) {
        reach += going * stride;
        vec2 seen = vec2(
            brightness(textureLod(rough, (onEdge - across.yx * reach.x) / size, 0.0)),
            brightness(textureLod(rough, (onEdge + across.yx * reach.y) / size, 0.0)));
        change = seen - own - 0.5 * rise;
        going *= step(abs(change), vec2(0.25 * abs(rise)));
    }
    // The nearer a pixel is to a step towards its own side, the more of the other side's colour it takes.
    float nearer = reach.x < reach.y ? change.x : change.y;
    float share = nearer * rise > 0.0 ? 0.5 - (min(reach.x, reach.y) - 0.5) / max(reach.x + reach.y - 1.0, 1.0) : 0.0;
    float alone = 0.3 * ease(0.25, 0.7, abs(dot(rises, vec4(0.25))) / max(abs(rise), 1e-3));
    colour = mix(colour, other, isEdge ? max(share, alone) : 0.0);
}
#endif
