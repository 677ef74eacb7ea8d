// Paints one capsule's shadow, or with `SOLE` that of a shoe, into a map seen from above.
SHARED vec2 spot;
flat SHARED vec4 ends[2];
// The heights of the two surfaces that the map serves: the white and the black keys, or the floor and the bench.
GIVEN vec2 levels;

#ifdef VERTEX
uniform vec4 area;
in vec4 corner, from, to;

// The least and greatest x and z that one end can darken.
vec4 extent(vec4 end) {
    float height = end.y - levels.x;
    vec2 fallen = end.xz - LAMP.xz * height / LAMP.y;
    float margin = end.w * 1.3 + 0.25 * max(height, 0.0) + 3.0;
#ifdef SOLE
    float near = end.w + 4.0 * (45.0 + 0.6 * height);
#else
    float near = 4.0 * end.w;
#endif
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
// Red is the lamp's light on the lower surface, green that on the upper, blue what shoes leave, and alpha the ambient light.
out vec4 colour;

// How much light a shoe leaves to the floor: none where it stands, and more as it lifts, when its shadow also spreads.
float besideSole(vec3 point, vec4 heel, vec4 toe) {
    vec2 axis = toe.xz - heel.xz;
    vec3 nearest = mix(heel.xyz, toe.xyz, clamp(dot(point.xz - heel.xz, axis) / (dot(axis, axis) + 1.0), 0.0, 1.0));
    float lift = max(nearest.y - point.y, 0.0);
    float gap = max(distance(point.xz, nearest.xz) - heel.w, 0.0) / (45.0 + 0.6 * lift);
    return 1.0 - 0.95 / ((1.0 + lift / 70.0) * (1.0 + gap * gap) * (1.0 + gap * gap));
}

void main() {
    vec3 lower = vec3(spot.x, levels.x, spot.y);
    vec3 upper = vec3(spot.x, levels.y, spot.y);
#ifdef SOLE
    colour = vec4(1.0, 1.0, besideSole(lower, ends[0], ends[1]), 1.0);
#else
    float sky = skyVisibility(lower, vec3(0.0, 1.0, 0.0), ends[0], ends[1]);
    colour = vec4(lampVisibility(lower, ends[0], ends[1]), lampVisibility(upper, ends[0], ends[1]), 1.0, sky);
#endif
}
#endif
