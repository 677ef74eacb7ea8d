SHARED vec2 offset;
flat SHARED vec4 outline, albedo;

#ifdef VERTEX
uniform vec2 size;
in vec4 place, shape, ink;

void main() {
    offset = place.zw;
    outline = shape;
    albedo = ink;
    gl_Position = vec4((2.0 * place.xy / size - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
#else
uniform sampler2D atlas;
uniform float cells;
out vec4 colour;

void main() {
    vec2 unit = 0.5 + 0.5 * offset / outline.xy;
    float letter = texture(atlas, vec2((outline.w + unit.x) / cells, unit.y), -0.6).r;
    vec2 corner = abs(offset) - outline.xy + outline.z;
    float outside = length(max(corner, 0.0)) + min(max(corner.x, corner.y), 0.0) - outline.z;
    float cover = outline.w < 0.0 ? clamp(0.5 - outside, 0.0, 1.0) : letter;
    colour = vec4(albedo.rgb, 1.0);
    if (outline.w == -2.0) {
        // A bar is a little rounded across, and has a pale rim within a dark edge.
        colour.rgb *= 1.0 - 0.1 * unit.x;
        colour.rgb = mix(colour.rgb, sqrt(colour.rgb), 0.7 * ease(-3.0, -1.5, outside)) * mix(1.0, 0.25, ease(-1.2, -0.2, outside));
    } else if (outline.w == -3.0) {
        // A glow adds more light than it hides.
        float within = max(1.0 - length(offset / outline.xy), 0.0);
        cover = within * within;
        colour.a = 0.6;
    }
    colour *= albedo.a * cover;
}
#endif
