SHARED vec2 spot;
flat SHARED vec4 ends[2];

#ifdef VERTEX
uniform vec4 area;
in vec4 corner, from, to;

// The least and greatest x and z that one end can darken.
vec4 extent(vec4 end) {
    vec2 fallen = end.xz - LAMP.xz * (end.y + 4.0) / LAMP.y;
    float margin = end.w * 1.3 + 0.25 * max(end.y, 0.0) + 4.0;
    float near = 4.0 * end.w;
    return vec4(min(fallen - margin, end.xz - near), max(fallen + margin, end.xz + near));
}

void main() {
    vec4 a = extent(from);
    vec4 b = extent(to);
    spot = mix(min(a.xy, b.xy), max(a.zw, b.zw), corner.xy);
    ends[0] = from;
    ends[1] = to;
    gl_Position = vec4(2.0 * (spot - area.xy) / area.zw - 1.0, 0.0, 1.0);
}
#else
// Red is the light on white keys, green that on black keys, and alpha the ambient light.
out vec4 colour;

void main() {
    vec3 white = vec3(spot.x, -4.0, spot.y);
    vec3 black = vec3(spot.x, 9.0, spot.y);
    float sky = skyVisibility(white, vec3(0.0, 1.0, 0.0), ends[0], ends[1]);
    colour = vec4(lampVisibility(white, ends[0], ends[1]), lampVisibility(black, ends[0], ends[1]), 1.0, sky);
}
#endif
