// Rust puts the `#define`s of counts, materials and key sizes before this file: see `defines.rs`.
// Lengths are millimetres in the world. Colours are linear until `display`.

// A warm lamp above the player's left shoulder, and a cool fill from the right.
const vec3 LAMP = vec3(-0.36, 0.90, 0.245);
const vec3 LAMP_COLOUR = vec3(1.0, 0.93, 0.83);
const vec3 FILL = vec3(0.72, 0.45, -0.53);
const vec3 FILL_COLOUR = vec3(0.16, 0.19, 0.25);
const vec3 SKY_COLOUR = vec3(0.33, 0.33, 0.36);
// In a view of the whole room, the audience's side has a light of its own, which finds the face.
const vec3 FRONT = vec3(0.80, 0.30, -0.52);
const float FRONT_STRENGTH = 0.62;

// GLSL's own smoothstep is undefined when `from` lies above `to`.
float ease(float from, float to, float value) {
    float share = clamp((value - from) / (to - from), 0.0, 1.0);
    return share * share * (3.0 - 2.0 * share);
}

// Rotates `v` by the unit quaternion `q`.
vec3 rotate(vec4 q, vec3 v) {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

// From sRGB to linear light.
vec3 linear(vec3 colour) {
    return colour * (colour * (colour * 0.305 + 0.682) + 0.013);
}

// Rolls the highlights off, and encodes for the screen.
vec3 display(vec3 light) {
    light = max(light, 0.0);
    light *= (0.696 + 1.16 * light) / (0.6 + light * (1.0 + 0.36 * light));
    vec3 root = sqrt(light);
    return min(root * (1.138 - 0.138 * root), 1.0);
}

// What polished lacquer mirrors along `towards`: a soft box above, two tall ones at the sides, and the lit floor.
vec3 studio(vec3 towards) {
    float above = ease(0.55, 0.98, dot(towards, vec3(-0.45, 0.85, -0.27)));
    float sides = ease(0.94, 1.0, abs(dot(towards, vec3(0.61, -0.15, -0.775))));
    vec3 around = mix(vec3(0.11, 0.06, 0.028) * ease(-0.85, -0.3, towards.y), vec3(0.04, 0.05, 0.085), ease(-0.25, -0.02, towards.y));
    return around + vec3(0.20, 0.21, 0.25) * above + 1.3 * LAMP_COLOUR * sides * sides;
}

// The share of the light that lacquer mirrors: Schlick's approximation of Fresnel's equations.
float fresnel(vec3 normal, vec3 toEye) {
    float grazing = 1.0 - max(dot(normal, toEye), 0.0);
    return 0.04 + 0.7 * grazing * grazing * grazing * grazing * grazing;
}

// The colour of lacquer that has so much `light` of its own. A fast picture finds it only at the corners of each face.
vec3 lacquer(vec3 normal, vec3 toEye, float light) {
    return display(light + studio(reflect(-toEye, normal)) * fresnel(normal, toEye));
}

// A highlight that is sharper for a greater `gloss`: Schlick's stand-in for a power.
float highlight(vec3 normal, vec3 toEye, vec3 toLight, float gloss) {
    float facing = max(dot(normal, normalize(toEye + toLight)), 0.0);
    float lobe = facing / (gloss - gloss * facing + facing);
    return lobe * lobe;
}

// How much of the lamp a capsule leaves to `point`. The edge softens with the distance.
float lampVisibility(vec3 point, vec4 from, vec4 to) {
    vec3 start = from.xyz - point;
    vec3 axis = to.xyz - from.xyz;
    vec3 flatStart = start - LAMP * dot(start, LAMP);
    vec3 flatAxis = axis - LAMP * dot(axis, LAMP);
    float share = clamp(-dot(flatStart, flatAxis) / (dot(flatAxis, flatAxis) + 1e-3), 0.0, 1.0);
    float radius = mix(from.w, to.w, share);
    float away = dot(start + axis * share, LAMP);
    float blur = 1.2 + 0.17 * max(away, 0.0);
    float lit = ease(radius - blur, radius + blur, length(flatStart + flatAxis * share));
    return mix(1.0, lit, ease(0.0, radius, away));
}

// How much of the sky a capsule leaves to a surface.
float skyVisibility(vec3 point, vec3 normal, vec4 from, vec4 to) {
    vec3 start = from.xyz - point;
    vec3 axis = to.xyz - from.xyz;
    float share = clamp(-dot(start, axis) / dot(axis, axis), 0.0, 1.0);
    vec3 towards = start + axis * share;
    float radius = mix(from.w, to.w, share);
    float square = dot(towards, towards) + 1.0;
    float covered = min(radius * radius / square, 1.0) * max(dot(normal, towards) * inversesqrt(square), 0.0);
    return 1.0 - 0.8 * max(covered - 0.025, 0.0);
}

#ifdef GLOW
uniform sampler2D lightMap;

// The light of the glowing notes at a place along their line, and at a distance from it: see `lights.rs`.
vec3 lightOfNotes(float x, float away) {
    vec3 root = textureLod(lightMap, vec2((x - LIGHT_MAP_LEFT_MM) / LIGHT_MAP_WIDTH_MM, sqrt(away / LIGHT_MAP_REACH_MM)), 0.0).rgb;
    return LIGHT_MAP_WHITE * root * root;
}
#endif

// What leaves a surface under a glow, if `lit` leaves it under the lamp alone.
vec3 glowing(vec3 lit, vec3 albedo, vec3 point, vec3 normal) {
#ifdef DIMMED
    // The lamp is low and cool, and what lies under the keys or behind them is lost in the dark.
    lit *= vec3(0.44, 0.45, 0.52) * (0.02 + 0.98 * ease(-90.0, -15.0, point.y)) * (0.1 + 0.9 * ease(-175.0, -75.0, point.z));
#endif
#ifdef GLOW
    vec3 toLine = vec3(0.0, 42.0 - point.y, -KEY_LENGTH_MM - point.z);
    float away = length(toLine) + 1e-3;
    // A side that faces along the line looks up the light that lies that way.
    float facing = 0.7 * max(dot(normal, toLine) / away + 0.7 + 0.35 * abs(normal.x), 0.0);
    lit += 1.1 * albedo * facing * lightOfNotes(point.x + 30.0 * normal.x, away) * ease(-60.0, -20.0, point.y);
#endif
    return lit;
}

// The same for a figure, whose fingers also catch the light of the keys that they hold.
vec3 glowingFigure(vec3 lit, vec3 albedo, vec3 point, vec3 normal) {
#ifdef DIMMED
    // The hands keep more of the lamp than the keys, or skin would look dull beside them.
    lit *= 1.3;
#endif
#ifdef GLOW
    float overKeys = ease(75.0, 0.0, abs(point.y)) * ease(40.0, -15.0, point.z);
    vec3 fromKeys = lightOfNotes(point.x + 14.0 * normal.x, 12.0) * overKeys * ease(1.3, -0.2, normal.y);
    // Skin would turn blue light grey, but for its sheen.
    albedo = mix(albedo, vec3(max(albedo.r, max(albedo.g, albedo.b))), 0.5);
    return glowing(lit, 0.9 * albedo, point, normal) + 0.4 * albedo * fromKeys;
#else
    return lit;
#endif
}
